// A package as it is put together in a scratch folder. The first error is kept and later steps do
// nothing, so a caller checks once, in parcel_finish.
#ifndef GRADER_PACKAGE_PARCEL_H
#define GRADER_PACKAGE_PARCEL_H

#include <glib.h>
#include <stdbool.h>

struct parcel {
    char *folder;
    const char *prefix; // set by the caller: what the names below are put after
    GPtrArray *names;
    GError *error;
};

struct parcel parcel_new(void);

void parcel_add_text(struct parcel *parcel, const char *name, const char *text);
// A file, or all in a folder but hidden files and those whose names start with `left_out`,
// which may be NULL.
void parcel_add_copy(struct parcel *parcel, const char *name, const char *path,
                     const char *left_out);
// The same of a part of the kit, under the name that it has there.
G_GNUC_PRINTF(2, 3) void parcel_add_from_kit(struct parcel *parcel, const char *format, ...);

// Writes a zip if `path` ends in .zip. Else it makes that folder, of all that is below the prefix.
bool parcel_finish(struct parcel *parcel, const char *path, GError **error);

#endif
