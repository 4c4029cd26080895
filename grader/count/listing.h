// Prints a kernel's instructions, grouped under the source lines that they came from. Code inlined
// from CUDA's headers stays under the line that called it.
#ifndef GRADER_COUNT_LISTING_H
#define GRADER_COUNT_LISTING_H

#include <stdio.h>

// Prints the kernel's PTX. Source files in `library_folders` count as CUDA's headers.
void print_ptx_listing(FILE *out, const char *ptx, const char *kernel, char **library_folders);
// Prints the kernel's SASS. `sass` is the output of `nvdisasm -c -gi`.
void print_sass_listing(FILE *out, const char *sass, const char *kernel, char **library_folders);

#endif
