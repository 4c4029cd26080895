// Assembles a package in a scratch folder. After the first error, later steps do nothing, so the
// caller checks for errors only once, in package_finish.
#ifndef GRADER_PACKAGE_PACKAGE_DRAFT_H
#define GRADER_PACKAGE_PACKAGE_DRAFT_H

#include <glib.h>
#include <stdbool.h>

struct package_draft {
    char *folder;
    const char *prefix;  // set by the caller; put in front of each name that is added
    GPtrArray *withheld; // set by the caller; paths that copies of folders skip, or NULL
    GPtrArray *names;
    GError *error;
};

struct package_draft package_new(void);

void package_add_text(struct package_draft *draft, const char *name, const char *text);
// Copies a file, or a folder recursively, into the package as `name`. Skips hidden files, and names
// that start with `left_out`, which may be NULL.
void package_add_copy(struct package_draft *draft, const char *name, const char *path,
                      const char *left_out);
// Copies a file or folder of the kit into the package, under the path that it has in the kit.
G_GNUC_PRINTF(2, 3) void package_add_from_kit(struct package_draft *draft, const char *format, ...);

// Writes the package and frees the draft. If `path` ends in .zip, writes a zip. Otherwise creates
// the folder `path`, with everything that is below the draft's prefix.
bool package_finish(struct package_draft *draft, const char *path, GError **error);

#endif
