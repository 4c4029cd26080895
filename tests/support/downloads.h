// Making what a course system would hand over, and reading what `peaklab class` makes of it.
#ifndef TESTS_SUPPORT_DOWNLOADS_H
#define TESTS_SUPPORT_DOWNLOADS_H

#include "tests/support/run.h"

struct zipped {
    const char *name;
    const char *text; // or NULL, to take the file at `path`
    const char *path;
    bool is_link; // to `text`
};

// The list ends with {0}. Returns the path of a new file.
const char *write_zip(const struct zipped *entries);
#define ZIP(...) write_zip((const struct zipped[]){__VA_ARGS__, {0}})

// The cell of grades.csv in that student's row; "(no row)" if there is none.
const char *grade_of(const char *out, const char *id, const char *title);
json_t *result_of(const char *out, const char *id);

#endif
