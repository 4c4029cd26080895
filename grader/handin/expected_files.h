// The files that a class's labs ask for, and what each can be known by.
#ifndef GRADER_HANDIN_EXPECTED_FILES_H
#define GRADER_HANDIN_EXPECTED_FILES_H

#include "grader/grading/lab/lab.h"

// A file that a lab asks for.
struct expected_file {
    const struct lab *lab;
    const struct task *task; // NULL for the lab's notes
    const char *file;
    char *name;    // its plain_name
    char *starter; // the text that students were given
};

struct expected_files {
    GArray *files;         // each lab's tasks in order, and then its notes
    GHashTable *kit_names; // for expected_files_kit_has
    char **lab_names;      // all of the kit's
};

struct expected_files expected_files_new(const GPtrArray *labs);
void expected_files_clear(struct expected_files *expected_files);

const struct expected_file *expected_file_at(const struct expected_files *expected_files,
                                             guint index);
// Of this lab, or with NULL of all.
int expected_files_task_count(const struct expected_files *expected_files, const struct lab *lab);
// Whether a file in this lab's folder has that plain name; with NULL, in any lab's of the kit.
bool expected_files_kit_has(const struct expected_files *expected_files, const char *lab,
                            const char *name);

// But for spaces and, in a task's file, comments.
bool expected_file_is_same(const struct expected_file *expected, const char *a, const char *b);
// Returns a hash that is equal for two sources which differ only in spaces and comments.
char *source_hash(const char *text);
// Whether the text defines the task's function or, if the starter has several, most of them.
bool expected_file_is_defined_in(const struct expected_file *expected, const char *text);

#endif
