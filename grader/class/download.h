// What a course system hands over, sorted by whom it is from.
#ifndef GRADER_CLASS_DOWNLOAD_H
#define GRADER_CLASS_DOWNLOAD_H

#include "grader/class/archive.h"

enum layout { LAYOUT_MOODLE, LAYOUT_CANVAS, LAYOUT_FOLDERS, LAYOUT_GRADESCOPE, LAYOUT_COUNT };

// One file of a student's.
struct piece {
    const struct entry *entry;
    char *path;     // without what the course system added
    gint64 version; // greater is newer
    gint64 time_s;  // when it was handed in, or 0
    bool is_late;   // says the course system
};

struct sender {
    char *id, *name, *email; // "" where unknown
    GArray *pieces;
};

struct download {
    struct archive *archive;
    enum layout layout;
    GPtrArray *senders; // by id
    GPtrArray *strays;  // a sentence on each file that is nobody's
};

struct download *download_open(const char *path, const char *skipped, GError **error);
void download_free(struct download *download);

const char *layout_name(enum layout layout); // "canvas"

#endif
