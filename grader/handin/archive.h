// The files in a zip or a folder that nobody has vouched for. Nothing is ever unpacked to a path
// that they choose: a file is only read into memory, up to a limit.
#ifndef GRADER_HANDIN_ARCHIVE_H
#define GRADER_HANDIN_ARCHIVE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Files and folders.
enum { MOST_IN_DOWNLOAD = 500000, MOST_IN_HANDIN = 10000, MOST_FOLDER_DEPTH = 16 };

struct entry {
    char *path;          // as composed UTF-8; a folder's ends with /
    const char *refusal; // why it may not be read, as in "is a link"; or NULL
    char *disk_path;     // in a folder
    uint64_t index;      // in a zip
};

struct archive {
    GArray *entries; // by path; hidden files and __MACOSX are left out
    struct zip *zip; // or NULL
    GBytes *bytes;   // of a zip in memory
};

// A zip or a folder. The folder `skipped`, which may be NULL, is passed over.
struct archive *archive_open(const char *path, const char *skipped, GError **error);
// A zip inside a hand-in. Errors, here and below, go on from the file's name: "is not a zip".
struct archive *archive_open_bytes(GBytes *bytes, GError **error);
void archive_free(struct archive *archive);

GBytes *archive_read(const struct archive *archive, const struct entry *entry, size_t limit_bytes,
                     GError **error);

// Valid and composed, so that one name typed on two systems is the same. Stray bytes become %XX.
char *name_as_text(const char *name);

#endif
