// The source files and notes that one student handed in, read from wherever they lay.
#ifndef GRADER_CLASS_HANDIN_H
#define GRADER_CLASS_HANDIN_H

#include "grader/class/download.h"

enum { MOST_ZIP_DEPTH = 3, HANDIN_LIMIT_BYTES = 64 << 20 };

struct handed_file {
    char *path; // through any zips, as in "week3.zip/05-bandwidth/triad.cu"
    char *name; // its plain_name
    char *text;
    const struct piece *piece; // that it is, or came in
};

struct handin {
    GPtrArray *files;
    GPtrArray *refusals; // a sentence on each thing that could not be read
    GPtrArray *unread;   // the files that are no source, notes or archive; they have no text
    gint64 last_refused_version; // of the newest piece with a refusal
};

struct handin handin_read(const struct archive *archive, const GArray *pieces);
// All of a zip or a folder, as one student's work. Its files have no pieces.
bool handin_read_path(struct handin *out, const char *path, GError **error);
void handin_clear(struct handin *handin);

bool handed_is_notes(const struct handed_file *file);

// Without what saving, copying and uploading add to a name: "Triad (1).CU.txt" is "triad.cu".
char *plain_name(const char *name);

#endif
