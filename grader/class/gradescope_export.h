// Reads submission_metadata.yml in a Gradescope export, which says who submitted each folder and
// when.
#ifndef GRADER_CLASS_GRADESCOPE_EXPORT_H
#define GRADER_CLASS_GRADESCOPE_EXPORT_H

#include <glib.h>

#define GRADESCOPE_METADATA "submission_metadata.yml"

struct submitter {
    const char *sid, *name, *email; // "" where unknown
    gint64 time_s;                  // seconds since 1970; 0 if unknown
};

// Returns a table from each folder's name to an array of struct submitter. A group has several.
GHashTable *gradescope_submitters(GBytes *metadata, GError **error);

#endif
