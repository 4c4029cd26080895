// Computes a student's mark from the best version of each task, the written answers and lateness,
// and then applies the instructor's adjustments.
#ifndef GRADER_CLASS_MARK_H
#define GRADER_CLASS_MARK_H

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

// One version of a student's answers to a lab.
struct written_version {
    const struct upload *upload; // NULL if the student has none
    double points;               // or NAN, until the instructor has entered them
};

// Returns an array of struct written_version, with one for each different set of answers and for
// each upload that has been given points. A student with no answers has one too.
GArray *written_versions(const struct class *class, const struct student *student,
                         const struct lab *lab);

// Appends a row to written.csv for each version that has none. Existing bytes are never changed.
bool written_sheet_update(const struct class *class, GError **error);

// The file that counts for one task.
struct counted_file {
    const struct delivery *delivery; // or NULL
    enum likeness likeness;
};

struct mark {
    const struct student *student;
    enum mark_status status;
    struct points total;
    struct points *labs; // for each lab of the course, before late penalties
    double days_late;    // of the latest work that counts
    double late_penalty, added;
    struct task_result *results;  // for each task of each lab
    struct counted_file *files;   // for each task of each lab
    struct conditions conditions; // how the tasks were graded; prefers a task graded on a GPU
    bool waits_for_gpu, waits_for_written;
    // The next four members are lists of sentences.
    GPtrArray *reckoning;   // each step from the labs' points to the total
    GPtrArray *remarks;     // what was odd or unclear about the hand-in
    GPtrArray *troubles;    // what the grader could not decide
    GPtrArray *assumptions; // why a lateness that affects the mark had to be assumed
};

struct mark mark_of(const struct class *class, const struct student *student);
void mark_clear(struct mark *mark);

const char *mark_status_name(enum mark_status status);

#endif
