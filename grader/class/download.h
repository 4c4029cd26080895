// Opens a download from a course system, and groups its files by sender. A sender is whoever the
// download names: a student, a group or a repository.
#ifndef GRADER_CLASS_DOWNLOAD_H
#define GRADER_CLASS_DOWNLOAD_H

#include "grader/class/senders.h"
#include "grader/handin/handin.h"

// One of a sender's files in a download.
struct piece {
    const struct entry *entry;
    const char *path; // without what the course system added
    gint64 serial;    // Canvas's number for the file, or Gradescope's for its submission; or 0
    struct arrival arrival;
};

struct downloaded_sender {
    const char *id, *name, *email; // "" where unknown
    GArray *pieces;
};

struct download {
    struct archive *archive;
    enum layout layout;
    GPtrArray *senders; // sorted by id
    GPtrArray *strays;  // a sentence for each file that has no sender
};

// Opens the zip or folder at `path`, ignoring the folder `skipped`. `people` are the students whose
// Canvas ids are known, which helps to parse ambiguous file names.
struct download *download_open(const char *path, const char *skipped, const GPtrArray *people,
                               GError **error);
void download_free(struct download *download);

// Returns the sender's uploads, oldest first. Each upload is an array of struct piece.
GPtrArray *download_uploads(const struct download *download,
                            const struct downloaded_sender *sender);

// Reads the files of one upload, given as an array of struct piece from download_uploads.
struct handin download_read_upload(const struct download *download, const GArray *pieces);

#define GRADESCOPE_METADATA "submission_metadata.yml"

struct submitter {
    const char *sid, *name, *email; // "" where unknown
    gint64 time_s;                  // seconds since 1970; 0 if unknown
};

// Returns a table from each folder's name to an array of struct submitter. A group has several.
GHashTable *gradescope_submitters(GBytes *metadata, GError **error);

#endif
