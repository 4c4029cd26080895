// Chooses, among the versions of one task in a student's uploads, the one that earns most after its
// own lateness.
#ifndef GRADER_CLASS_VERSIONS_H
#define GRADER_CLASS_VERSIONS_H

#include "grader/class/lateness.h"
#include "grader/class/stored_grade.h"

// The status of a mark, from the most settled to the least.
enum mark_status {
    MARK_FINAL,
    MARK_PENDING,  // some points wait for a GPU, or for a number from the instructor
    MARK_UNGRADED, // some file is not graded yet, or the kit or the machine failed on it
    MARK_HELD,     // it is unclear which file to grade, or whose it is, or by which rules
};

struct task_version {
    const struct upload *upload;     // NULL if the student has none
    const struct delivery *delivery; // NULL if the task was not looked for in the upload
    struct lateness lateness;
    enum mark_status status; // the file's status, ignoring lateness
    struct points points;    // before the late penalty
    const char *trouble;     // a sentence on why it is not final, or NULL
};

// Adds the version to an array of them, and returns whether it is now the one that counts. The
// array keeps that one first, followed by the unsettled versions that could still earn more.
bool versions_add(GArray *versions, struct task_version version);

// Returns the student's versions of a task, and sets `counted` to the stored grade of the version
// that counts.
GArray *versions_of(struct stored_grade *counted, const struct class *class,
                    const struct student *student, const struct task *task);

// Returns the points that the version is certain to earn, after the late penalty.
double version_sure_points(const struct task_version *version);

#endif
