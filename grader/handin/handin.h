// The source files and notes that one student handed in, read from wherever they lay.
#ifndef GRADER_HANDIN_HANDIN_H
#define GRADER_HANDIN_HANDIN_H

#include "grader/handin/archive.h"

enum { MOST_ZIP_DEPTH = 3, HANDIN_LIMIT_BYTES = 64 << 20 };

struct handed_file {
    char *path;       // through any zips, as in "week3.zip/05-bandwidth/triad.cu"
    char *name;       // its plain_name
    char *text;       // of a source or of notes; else NULL
    GBytes *document; // the bytes of another file that may hold written answers, or NULL
    char *stored;     // its path in a class's folder, once it is there
};

struct handin {
    GPtrArray *files;
    GPtrArray *refusals; // a sentence on each thing that could not be read
    GPtrArray *unread;   // the files that are no source, notes or archive; they have no text
    bool is_attachments; // the student has attached each file or zip at the top by itself
};

struct handin handin_new(void);
// Reads these entries of an archive as one student's work, each under the path at the same index.
struct handin handin_read(const struct archive *archive, const GPtrArray *entries,
                          const GPtrArray *paths);
// Reads all of a zip or a folder, as one student's work.
bool handin_read_path(struct handin *out, const char *path, GError **error);
void handin_clear(struct handin *handin);

struct handed_file *handed_file_new(const char *path);
bool handed_is_notes(const struct handed_file *file);
// Returns whether the file may hold written answers, in whatever format.
bool handed_is_document(const struct handed_file *file);

// Without what saving, copying and uploading add to a name: "Triad (1).CU.txt" is "triad.cu".
char *plain_name(const char *name);

#endif
