// A class being graded, and the folder that holds all that is known about it. Every file there is
// written whole or not at all, and a grade is kept under a hash of what it depends on. So a run can
// be killed at any moment, and the next does only what is missing.
#ifndef GRADER_CLASS_CLASS_H
#define GRADER_CLASS_CLASS_H

#include "grader/class/adjustments.h"
#include "grader/class/course.h"
#include "grader/class/roster.h"

struct class_request {
    const char *folder;
    const char *download;    // NULL: go on with what the folder has
    const char *course_path; // NULL: as last time
    const char *const *labs; // none: as the course file has them, or as last time
    const uint64_t *seed;    // NULL: the course file's, or else as last time
    bool is_shared;          // other processes may be grading other parts
};

struct class {
    char *folder; // absolute
    struct course *course;
    struct roster *roster;
    GArray *adjustments;
    char *card; // the full name of the one that the class is timed on, or NULL before any is
    GHashTable *task_hashes;
    int lock;
};

struct class *class_open(const struct class_request *request, GError **error);
void class_close(struct class *class);
// Lets other processes work in its folder.
void class_unlock(struct class *class);

G_GNUC_PRINTF(2, 3) char *class_path(const struct class *class, const char *format, ...);
// A file in its folder. One that would not change keeps its date.
bool class_write(const struct class *class, const char *name, const char *text, GError **error);

// The student's rows of adjustments.csv, as pointers to struct adjustment.
GPtrArray *class_adjustments_for(const struct class *class, const struct student *student);

// Where the grade of a stored file is kept.
char *class_record_path(const struct class *class, const struct task *task, const char *stored);

#endif
