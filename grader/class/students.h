// Works out who the students are and whose each upload is, from the senders, the gradebook, the
// roster and the adjustments. It is done anew on each run, so a list that comes later still counts.
#ifndef GRADER_CLASS_STUDENTS_H
#define GRADER_CLASS_STUDENTS_H

#include "grader/class/adjustments.h"
#include "grader/class/class_file.h"

struct student {
    char *id, *name, *email;     // "" where unknown
    const char *group;           // or ""
    const struct person *person; // in the gradebook, or NULL
    GPtrArray *senders;          // that stand for the student; there may be none
    GPtrArray *uploads;          // of all those senders
    GPtrArray *adjustments;      // the student's rows
    GPtrArray *doubts;           // sentences on why the work may be somebody else's
    bool has_doubtful_row;       // so not even a mark that the instructor has set settles those
};

// Returns an array of pointers to struct student, in order of id. Each row of the adjustments that
// fits no student gets a sentence in `unmatched`.
GPtrArray *students_find(GPtrArray *unmatched, const struct class_file *file,
                         const GArray *adjustments);

// Returns the student with exactly this id; else the only one that is known by it in any way; else
// NULL.
struct student *student_named(const GPtrArray *students, const char *id);

// Returns whether two students hand their work in together.
bool students_are_partners(const struct student *a, const struct student *b);

// Returns the id as a name that is safe for a file.
char *student_file_name(const char *id, const char *suffix);

#endif
