// A class being graded, and the folder that holds all that is known about it. Every file there is
// written whole or not at all, and a grade is kept under a hash of what it depends on. So a run can
// be killed at any moment, and the next does only what is missing.
#ifndef GRADER_CLASS_CLASS_H
#define GRADER_CLASS_CLASS_H

#include "grader/class/gradebook.h"
#include "grader/class/students.h"

// Each pointer but the first may be NULL, and then that setting stays as it was last time.
struct class_request {
    const char *folder;
    const char *download, *course_path, *roster_path;
    const char *gradebook_path, *column;
    const char *const *labs; // it is never NULL, but may be empty
    const uint64_t *seed;
    bool removes_download; // from the class, in place of adding it
    bool is_shared;        // other processes may be grading other parts
    bool regrades_all;     // so the kit's rules apply, whatever the marks so far were given by
};

struct class {
    char *folder; // absolute
    struct course *course;
    struct class_file *file;
    struct gradebook *gradebook; // that this run is to fill in, or NULL
    GArray *adjustments;
    GPtrArray *rows_for_everyone; // the general ones among the adjustments
    GPtrArray *students;
    GPtrArray *remarks, *unmatched; // sentences on the instructor's sheets
    json_t *last_marks;             // see last_marks.h
    char *
        changed_labs; // whose rules are no longer those of the marks, so nothing is graded; or NULL
    char *card;       // the full name of the one that the class is timed on, or NULL before any is
    GHashTable *task_hashes;
    int lock;
};

struct class *class_open(const struct class_request *request, GError **error);
void class_close(struct class *class);
// Lets other processes work in the class's folder.
void class_unlock(struct class *class);
// Writes class.json and marks.json.
bool class_save(const struct class *class, GError **error);

G_GNUC_PRINTF(2, 3) char *class_path(const struct class *class, const char *format, ...);
// These write a file in the class's folder. One that would not change keeps its date.
bool class_write(const struct class *class, const char *name, const char *text, GError **error);
bool class_write_bytes(const struct class *class, const char *name, const char *bytes,
                       size_t size_bytes, GError **error);

// A stored file, and the task that it is graded for.
struct task_file {
    const struct task *task;
    const char *stored;
};

// Returns each different struct task_file in the student's uploads, or with NULL in everyone's.
GArray *class_task_files(const struct class *class, const struct student *only);

#endif
