// Reads the source files and notes that one student handed in, from any nesting of folders and
// zips.
#ifndef GRADER_HANDIN_HANDIN_H
#define GRADER_HANDIN_HANDIN_H

#include "grader/handin/archive.h"

enum { MOST_ZIP_DEPTH = 3, HANDIN_LIMIT_BYTES = 64 << 20 };

struct handed_file {
    char *path;         // includes any zips, as in "week3.zip/05-bandwidth/triad.cu"
    char *name;         // the file's name, normalized by plain_name
    char *text;         // the content of a source file or of notes; otherwise NULL
    GBytes *document;   // the bytes of another file that may hold written answers, or NULL
    const char *stored; // its path in the class's folder, once it is stored
};

struct handin {
    GPtrArray *files;
    GPtrArray *refusals; // a sentence on each thing that could not be read
    GPtrArray *unread;   // files other than sources, notes and archives; their `text` is NULL
    bool is_attachments; // each top-level file or zip was a separate attachment, as on Canvas
};

struct handin handin_new(void);
// Reads the given entries of an archive as one student's work. entries[i] gets the path paths[i].
struct handin handin_read(const struct archive *archive, const GPtrArray *entries,
                          const GPtrArray *paths);
// Reads all of a zip or a folder, as one student's work.
bool handin_read_path(struct handin *out, const char *path, GError **error);
void handin_clear(struct handin *handin);

struct handed_file *handed_file_new(const char *path);
bool handed_is_notes(const struct handed_file *file);
// Returns whether the file may hold written answers, in whatever format.
bool handed_is_document(const struct handed_file *file);

// Returns the name in lower case, without what saving, copying and uploading add to it: "Triad
// (1).CU.txt" becomes "triad.cu".
char *plain_name(const char *name);

#endif
