// Works out who the students are and who owns each upload, from the senders, the gradebook, the
// roster and the adjustments. Every run does this again, so a list that is given later still
// counts.
#ifndef GRADER_CLASS_STUDENTS_H
#define GRADER_CLASS_STUDENTS_H

#include "grader/class/adjustments.h"
#include "grader/class/class_file.h"

struct student {
    const char *id, *name, *email; // "" where unknown
    const char *group;             // or ""
    const struct person *person;   // in the gradebook, or NULL
    GPtrArray *senders;            // the senders whose work is this student's; may be empty
    GPtrArray *uploads;            // the uploads of all the student's senders
    GPtrArray *adjustments;        // the student's rows
    GPtrArray *doubts;             // sentences on why the work may be somebody else's
    // Set if an adjustment row may be wrong. Even a mark set by the instructor then stays held.
    bool has_doubtful_row;
};

// Returns an array of pointers to struct student, in order of id. Each row of the adjustments that
// fits no student gets a sentence in `unmatched`.
GPtrArray *students_find(GPtrArray *unmatched, const struct class_file *file,
                         const GPtrArray *adjustments);

// Returns the student with exactly this id. Failing that, returns the only student with a matching
// id of any kind, such as a login or email address. Otherwise returns NULL.
struct student *student_named(const GPtrArray *students, const char *id);

// Returns whether two students hand their work in together.
bool students_are_partners(const struct student *a, const struct student *b);

// Returns a safe file name made from the id and the suffix.
const char *student_file_name(const char *id, const char *suffix);

#endif
