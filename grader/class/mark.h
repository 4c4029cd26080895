// A student's mark: the best version of each task, the written answers, lateness, and then the
// instructor's adjustments.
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
    struct points *labs; // for each of the course's, before lateness
    double days_late;    // of the latest work that counts
    double late_penalty, added;
    struct task_result *results;  // for each task of each lab
    struct counted_file *files;   // likewise
    struct conditions conditions; // of the best informed of those
    bool waits_for_gpu, waits_for_written;
    // These hold sentences.
    GPtrArray *reckoning;   // on each step from the labs' points to the total
    GPtrArray *remarks;     // on what was odd or unclear about the hand-in
    GPtrArray *troubles;    // on what the grader could not settle
    GPtrArray *assumptions; // on why lateness that counts is not known
};

struct mark mark_of(const struct class *class, const struct student *student);
void mark_clear(struct mark *mark);

const char *mark_status_name(enum mark_status status);

#endif
