// Works out who the students are and who owns each upload, from the senders, the gradebook, the
// roster and the adjustments. Every run does this again, so a list that is given later still
// counts.
#ifndef GRADER_CLASS_STUDENTS_H
#define GRADER_CLASS_STUDENTS_H

#include "grader/class/adjustments.h"
#include "grader/class/class_file.h"

// A student who owns a sender's work. The strings are "" where unknown.
struct owner {
    const char *id, *name, *email, *group;
    const struct person *person; // in the gradebook, or NULL
    bool is_confirmed; // by a roster, worksheet or adjustment, not just by the sender's id
    const char *doubt; // why the work may be somebody else's, or NULL
};

// Returns the prefix, such as "week3-", that the class's repository names have before each login or
// team name. Returns NULL if there is none.
const char *owners_find_prefix(const struct class_file *file);

// Returns an array of struct owner, which is empty if the instructor has excluded the sender.
GArray *owners_of(const struct sender *sender, const struct class_file *file,
                  const GPtrArray *adjustments, const char *prefix);

// Returns whether `handin`, a cell of adjustments.csv, is this sender's id or name.
bool handin_names(const char *handin, const struct sender *sender);

// Returns the gradebook's person with this id (of any kind), or NULL unless exactly one has it.
// Sets `count` to the number of people who have it.
const struct person *gradebook_person(guint *count, const struct class_file *file, const char *id);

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
