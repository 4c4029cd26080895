// A student's mark: the records of their files, and then lateness and the instructor's adjustments.
#ifndef GRADER_CLASS_MARK_H
#define GRADER_CLASS_MARK_H

#include "grader/class/record.h"

// From the most settled to the least.
enum mark_status {
    MARK_FINAL,
    MARK_PENDING,  // some points wait for a GPU
    MARK_UNGRADED, // the kit or the machine has not graded some file
    MARK_HELD,     // it is unclear which file to grade
};

struct mark {
    const struct student *student;
    enum mark_status status;
    struct points total;
    struct points *labs; // for each of the course's, before lateness
    double days_late, late_penalty, added;
    struct task_result *results;  // for each task of each lab
    struct conditions conditions; // of the best informed of those
    GPtrArray *reckoning;         // sentences, on each step from the labs' points to the total
    GPtrArray *troubles;          // sentences, on what the grader could not settle
};

struct mark mark_of(const struct class *class, const struct student *student);
void mark_clear(struct mark *mark);

const char *mark_status_name(enum mark_status status);

#endif
