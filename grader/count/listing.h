// A kernel's instructions, each run of them under the source line that it came from. Code inlined
// from CUDA's headers stays under the line that called it.
#ifndef GRADER_COUNT_LISTING_H
#define GRADER_COUNT_LISTING_H

#include <stdio.h>

// `library_folders` is as for ptx_parse.
void print_ptx_listing(FILE *out, const char *ptx, const char *kernel, char **library_folders);
// `sass` is what `nvdisasm -c -gi` prints.
void print_sass_listing(FILE *out, const char *sass, const char *kernel, char **library_folders);

#endif
