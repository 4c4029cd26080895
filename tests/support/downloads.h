// Builds downloads like a course system's, and reads the results that `peaklab class` writes.
#ifndef TESTS_SUPPORT_DOWNLOADS_H
#define TESTS_SUPPORT_DOWNLOADS_H

#include "tests/support/run.h"

struct zipped {
    const char *name;
    const char *text; // or NULL, to take the file at `path`
    const char *path;
    bool is_link; // the entry is a symlink to `text`
};

// Writes a new zip, and returns its path. `entries` ends with {0}.
const char *write_zip(const struct zipped *entries);
#define ZIP(...) write_zip((const struct zipped[]){__VA_ARGS__, {0}})

// Returns the cell of grades.csv in student `id`'s row and the column `title`, or "(no row)".
const char *grade_of(const char *out, const char *id, const char *title);
json_t *result_of(const char *out, const char *id);

#endif
