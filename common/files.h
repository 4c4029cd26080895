// Searches folders, and writes files so that a failure loses no data.
#ifndef COMMON_FILES_H
#define COMMON_FILES_H

#include <glib.h>
#include <stdbool.h>

// Returns the sorted paths of a folder's entries whose names end in `suffix`, without hidden ones.
// The list is empty if the folder cannot be read.
char **folder_entries(const char *folder, const char *suffix);

// Searches `start` and then its parents, and returns the first folder that holds `marker`, or NULL.
char *folder_holding(const char *start, const char *marker);

// Creates the folder and its parents, like `mkdir -p`.
bool make_folder(const char *path, GError **error);

// Returns the bytes of a folder's file, with a NUL after them, or NULL. `size_bytes` may be NULL.
// Use text_read for a file that a person wrote.
char *read_in(const char *folder, const char *name, size_t *size_bytes, GError **error);

// Writes a file in a folder for peaklab's own use. Only its owner may read it.
bool write_privately(const char *folder, const char *name, const char *text, GError **error);

// Copies a file for peaklab's own use. Only its owner may read or run the copy.
bool copy_privately(const char *to, const char *from, GError **error);

// Fails if the folder's disk is full. Call it after a program that may not check its own writes.
bool check_disk_has_room(const char *folder, GError **error);

// Writes a file, and creates its folder. After a failure or an interruption, the file is either
// unchanged or complete. A device or a pipe is written to, and never replaced.
bool write_safely(const char *path, const char *bytes, size_t size_bytes, GError **error);

// Writes a file that the user has named, and leaves no partial file after a failure. Like a shell's
// `>`, it follows a symlink, respects a read-only file and creates no folder.
bool write_output(const char *path, const char *bytes, size_t size_bytes, GError **error);

#endif
