// A package as it is put together in a scratch folder. The first error is kept and later steps do
// nothing, so a caller checks once, in package_finish.
#ifndef GRADER_PACKAGE_PACKAGE_DRAFT_H
#define GRADER_PACKAGE_PACKAGE_DRAFT_H

#include <glib.h>
#include <stdbool.h>

struct package_draft {
    char *folder;
    const char *prefix; // set by the caller: what the names below are put after
    GPtrArray *names;
    GError *error;
};

struct package_draft package_new(void);

void package_add_text(struct package_draft *draft, const char *name, const char *text);
// A file, or all in a folder but hidden files and those whose names start with `left_out`,
// which may be NULL.
void package_add_copy(struct package_draft *draft, const char *name, const char *path,
                      const char *left_out);
// The same of a part of the kit, under the name that it has there.
G_GNUC_PRINTF(2, 3) void package_add_from_kit(struct package_draft *draft, const char *format, ...);

// Writes a zip if `path` ends in .zip. Else it makes that folder, of all that is below the prefix.
bool package_finish(struct package_draft *draft, const char *path, GError **error);

#endif
