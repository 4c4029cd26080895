// Fills a struct of function pointers from a library that was opened at run time.
#ifndef GRADER_GPU_SYMBOLS_H
#define GRADER_GPU_SYMBOLS_H

#include <stddef.h>

struct symbol {
    size_t offset; // of its pointer in the struct
    const char *name;
};

// Stores the address of each symbol in the struct `functions`. The list ends with {0}. Returns the
// first name that the library lacks, or NULL.
const char *symbols_look_up(void *functions, void *library, const struct symbol *symbols);

#endif
