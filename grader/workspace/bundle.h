// Writing a zip: the one that a student hands in, or a package.
#ifndef GRADER_WORKSPACE_BUNDLE_H
#define GRADER_WORKSPACE_BUNDLE_H

#include <glib.h>
#include <stdbool.h>

// `names` are files below `top`, and keep those names in the zip; NULL ends them. The zip is read
// back and compared with them. An earlier one at `path` is replaced only by a whole new one.
bool bundle_write(const char *path, const char *top, const char *const *names, GError **error);

bool is_zip_name(const char *path);

#endif
