// Lists the files that a class's labs expect, and recognizes them by name or by content.
#ifndef GRADER_HANDIN_EXPECTED_FILES_H
#define GRADER_HANDIN_EXPECTED_FILES_H

#include "grader/grading/lab/lab.h"

// A file that a lab asks for.
struct expected_file {
    const struct lab *lab;
    const struct task *task; // NULL for the lab's notes
    const char *file;
    const char *name;    // `file`, normalized by plain_name
    const char *starter; // the text that students were given
};

struct expected_files {
    GArray *files;         // each lab's tasks in order, and then its notes
    GHashTable *kit_names; // for expected_files_kit_has
    char **lab_names;      // the names of all labs in the kit
};

struct expected_files expected_files_new(const GPtrArray *labs);
void expected_files_clear(struct expected_files *expected_files);

const struct expected_file *expected_file_at(const struct expected_files *expected_files,
                                             guint index);
// Returns the number of tasks in `lab`, or in all the expected labs if `lab` is NULL.
int expected_files_task_count(const struct expected_files *expected_files, const struct lab *lab);
// Returns whether the lab's folder has a file whose plain_name is `name`. If `lab` is NULL, looks
// in every lab of the kit.
bool expected_files_kit_has(const struct expected_files *expected_files, const char *lab,
                            const char *name);

// Returns whether two texts are equal, ignoring white space and, for a task's file, comments.
bool expected_file_is_same(const struct expected_file *expected, const char *a, const char *b);
// Returns a hash that is equal for two sources which differ only in spaces and comments.
char *source_hash(const char *text);
// Returns whether the text defines the task's function. For a task of formulas, the text must
// define more than half of the starter's functions.
bool expected_file_is_defined_in(const struct expected_file *expected, const char *text);

#endif
