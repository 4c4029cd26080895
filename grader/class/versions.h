// Chooses, among the versions of one task in a student's uploads, the one that earns most after its
// own lateness.
#ifndef GRADER_CLASS_VERSIONS_H
#define GRADER_CLASS_VERSIONS_H

#include "grader/class/lateness.h"
#include "grader/class/stored_grade.h"

// From the most settled to the least.
enum mark_status {
    MARK_FINAL,
    MARK_PENDING,  // some points wait for a GPU, or for a figure from the instructor
    MARK_UNGRADED, // the kit or the machine has not graded some file
    MARK_HELD,     // it is unclear which file to grade, or whose it is, or by which rules
};

struct task_version {
    const struct upload *upload;     // NULL if the student has none
    const struct delivery *delivery; // NULL if the task was not looked for in the upload
    struct lateness lateness;
    enum mark_status status; // of the file, whatever its lateness
    struct points points;    // before lateness
    char *trouble;           // a sentence on why it is not final, or NULL
};

// Returns an empty array of struct task_version. Once any is added, the first is the one that
// counts, and the others are those that are not settled and could still earn more.
GArray *versions_new(void);
// Takes over the version's trouble, and returns whether it is now the one that counts.
bool versions_add(GArray *versions, struct task_version version);

// Returns the versions of a task. The record of the one that counts goes to `counted`.
GArray *versions_of(struct stored_grade *counted, const struct class *class,
                    const struct student *student, const struct task *task);

// Returns the points that the version is sure of, after lateness.
double version_sure_points(const struct task_version *version);

#endif
