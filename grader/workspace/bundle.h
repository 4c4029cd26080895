// Writes a zip: the one that a student hands in, or a package.
#ifndef GRADER_WORKSPACE_BUNDLE_H
#define GRADER_WORKSPACE_BUNDLE_H

#include <glib.h>
#include <stdbool.h>

// Writes a zip, and reads it back to compare it with the files. `names` are paths relative to
// `top`, and keep those names in the zip; NULL ends the list. An older zip at `path` is replaced
// only by a complete new one.
bool bundle_write(const char *path, const char *top, const char *const *names, GError **error);

bool is_zip_name(const char *path);

#endif
