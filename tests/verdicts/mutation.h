// Makes mutants of a CUDA file: copies with one small change each, from a table of text rules.
#ifndef TESTS_VERDICTS_MUTATION_H
#define TESTS_VERDICTS_MUTATION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// One change to a file. Its strings come from text_keep, so nothing frees them.
struct mutation {
    const char *name; // the CSV fields file, rule, line and occurrence; it has no line number
    const char *kind; // such as "bounds"
    const char *changed_line;
    const char *source; // the whole file after the change
    bool is_in_device_code;
};

// Returns a random number that depends only on the name and the seed. Choosing by it keeps the
// choice the same when other lines or files change.
uint64_t mutation_draw(const char *name, uint64_t seed);

// Returns an array of struct mutation, with a few for each rule that applies to `source`. The rules
// expect the layout that clang-format gives.
GArray *mutations_of(const char *file, const char *source);

#endif
