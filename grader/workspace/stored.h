// Stores JSON files in a folder of a workspace, named by their time. Each is written once and never
// changed, so no failure can damage an earlier one.
#ifndef GRADER_WORKSPACE_STORED_H
#define GRADER_WORKSPACE_STORED_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

struct stored_kind {
    const char *suffix;
    int format;                                      // the newest format that this release reads
    bool (*is_sound)(json_t *value, GError **error); // may be NULL
};

bool stored_add(const char *folder, const struct stored_kind *kind, json_t *value, GError **error);

// Returns the folder's files of this kind as an array, oldest first. A file that cannot be read is
// named on stderr, and left out.
json_t *stored_in(const char *folder, const struct stored_kind *kind);

// Stores a result of `peaklab bench`: the record kernels' speeds on the student's own card. Takes
// over the reference to it. Does nothing outside a workspace, and only warns if it cannot write.
void bench_keep(json_t *result);

// Returns the stored results of `peaklab bench` as an array, oldest first.
json_t *benches_in(const char *top);

#endif
