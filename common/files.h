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

// Copies a file for peaklab's own use. Only its owner may read or run the copy.
bool copy_privately(const char *to, const char *from, GError **error);

// Fails if the folder's disk is full. Call it after a program that may not check its own writes.
bool check_disk_has_room(const char *folder, GError **error);

// Writes a file, and makes its folder. If that fails or is interrupted, the file is as it was or
// wholly new. A device or a pipe is written to, and never replaced.
bool write_safely(const char *path, const char *bytes, size_t size_bytes, GError **error);

// Writes a file that the user has named, and leaves no half of one if that fails. As a shell's `>`
// does, it follows a link, respects a read-only file and makes no folder.
bool write_output(const char *path, const char *bytes, size_t size_bytes, GError **error);

#endif
