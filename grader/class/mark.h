// Computes a student's mark from the best version of each task, the written answers and lateness,
// and then applies the instructor's adjustments.
#ifndef GRADER_CLASS_MARK_H
#define GRADER_CLASS_MARK_H

#include "grader/class/versions.h"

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
