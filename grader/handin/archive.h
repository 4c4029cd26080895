// Lists and reads the files in an untrusted zip or folder. Nothing is ever unpacked to a path that
// the archive chooses: a file is only read into memory, up to a size limit.
#ifndef GRADER_HANDIN_ARCHIVE_H
#define GRADER_HANDIN_ARCHIVE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Limits on the number of entries (files and folders), and on how deeply folders nest.
enum { MOST_IN_DOWNLOAD = 500000, MOST_IN_HANDIN = 10000, MOST_FOLDER_DEPTH = 16 };

struct entry {
    char *path;          // UTF-8 in composed form (NFC); a folder's path ends with /
    const char *refusal; // why it may not be read, as in "is a link"; or NULL
    char *disk_path;     // set if the archive is a folder
    uint64_t index;      // set if the archive is a zip
};

struct archive {
    GArray *entries; // sorted by path; hidden files and __MACOSX are left out
    struct zip *zip; // or NULL
    GBytes *bytes;   // the zip's bytes, if it was opened from memory
};

// Opens a zip or a folder. Ignores the folder `skipped`, which may be NULL.
struct archive *archive_open(const char *path, const char *skipped, GError **error);
// Opens a zip that is in memory, such as one inside a hand-in. An error message is written to
// follow the file's name, as in "cannot be opened as a zip".
struct archive *archive_open_bytes(GBytes *bytes, GError **error);
void archive_free(struct archive *archive);

// Reads an entry, which must have no `refusal`. An error message is written to follow its name.
GBytes *archive_read(const struct archive *archive, const struct entry *entry, size_t limit_bytes,
                     GError **error);

// Returns the name as valid, composed UTF-8 (NFC), so that a name typed on two systems compares
// equal. Bytes that are not valid UTF-8 become %XX.
char *name_as_text(const char *name);

#endif
