// Runs copydetect, a separate and optional program, to find sources that are nearly the same.
#ifndef GRADER_CLASS_NEAR_COPIES_H
#define GRADER_CLASS_NEAR_COPIES_H

#include <glib.h>

#define NEAR_COPY_TOOL "copydetect"
#define NEAR_COPY_TOOL_SOURCE "`pipx install copydetect` installs it"

struct near_copy {
    guint a, b;   // indices of the two files
    double share; // the fraction of a file's tokens found in the other, averaged over both
};

// Compares the files, and returns an array of struct near_copy. Code from the starter is ignored.
// Fails if copydetect is not installed.
GArray *near_copies_find(const GPtrArray *paths, const char *starter, GError **error);

#endif
