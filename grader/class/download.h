// What a course system hands over, sorted by whom it is from.
#ifndef GRADER_CLASS_DOWNLOAD_H
#define GRADER_CLASS_DOWNLOAD_H

#include "grader/class/senders.h"
#include "grader/handin/handin.h"

// One file of a sender's.
struct piece {
    const struct entry *entry;
    char *path;    // without what the course system added
    gint64 serial; // Canvas's number for the file, or Gradescope's for its submission; or 0
    struct arrival arrival;
};

struct downloaded_sender {
    char *id, *name, *email; // "" where unknown
    GArray *pieces;
};

struct download {
    struct archive *archive;
    enum layout layout;
    GPtrArray *senders; // by id
    GPtrArray *strays;  // a sentence on each file that is nobody's
};

// The folder `skipped` is passed over. `people` are those whose Canvas ids are known.
struct download *download_open(const char *path, const char *skipped, const GPtrArray *people,
                               GError **error);
void download_free(struct download *download);

// Returns an array of pieces for each time that the sender has handed something in, oldest first.
GPtrArray *download_uploads(const struct download *download,
                            const struct downloaded_sender *sender);

// Reads the files of one of those uploads.
struct handin download_read_upload(const struct download *download, const GArray *pieces);

#endif
