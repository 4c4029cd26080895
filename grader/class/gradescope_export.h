// The submission_metadata.yml of a Gradescope export: who handed in each folder, and when.
#ifndef GRADER_CLASS_GRADESCOPE_EXPORT_H
#define GRADER_CLASS_GRADESCOPE_EXPORT_H

#include <glib.h>

#define GRADESCOPE_METADATA "submission_metadata.yml"

struct submitter {
    char *sid, *name, *email; // "" where unknown
    gint64 time_s;            // or 0
};

// An array of struct submitter for each folder's name. A group has several.
GHashTable *gradescope_submitters(GBytes *metadata, GError **error);

#endif
