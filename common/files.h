// Looking through folders, and writing files so that nothing is lost.
#ifndef COMMON_FILES_H
#define COMMON_FILES_H

#include <glib.h>
#include <stdbool.h>

// The paths of a folder's entries whose names end in `suffix`, sorted. None if it cannot be read.
char **folder_entries(const char *folder, const char *suffix);

// The nearest of `start` and the folders above it that holds `marker`, or NULL.
char *folder_holding(const char *start, const char *marker);

// With those above it. One that is there already is no error.
bool make_folder(const char *path, GError **error);

// Makes the file's folder too. If it is interrupted, the file is as it was or wholly new.
bool write_safely(const char *path, const char *bytes, size_t size_bytes, GError **error);

#endif
