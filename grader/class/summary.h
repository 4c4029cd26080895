// The figures of a whole class, gathered one mark at a time.
#ifndef GRADER_CLASS_SUMMARY_H
#define GRADER_CLASS_SUMMARY_H

#include "grader/class/mark.h"

enum { SUMMARY_BINS = 11, LEADER_COUNT = 10 };

struct placing {
    const struct student *student;
    double value;
    double rate; // of a speed, in the task's unit
};

// Bin i counts from i tenths up to the next. The last holds all from the whole on.
struct distribution {
    GArray *placings; // the greatest first
    double whole;
    guint bins[SUMMARY_BINS];
    double median;
};

struct task_summary {
    const struct task *task;
    guint right;
    struct distribution speeds; // as ratios to the reference
};

// What a person has to see, or may want to.
struct notice {
    const struct student *student; // or NULL
    const char *effect;            // "held", "ungraded", "pending", "unmatched" or "remark"
    char *cause;
};

struct summary {
    const struct class *class;
    guint statuses[MARK_HELD + 1];
    struct distribution scores; // of those who are graded, if only so far
    size_t task_count;
    struct task_summary *tasks;
    guint findings[FINDING_CODE_COUNT];              // students who got each
    enum finding_code commonest[FINDING_CODE_COUNT]; // every code, in that order
    GArray *notices;
};

struct summary summary_start(const struct class *class);
void summary_add(struct summary *summary, const struct mark *mark);
void summary_add_notice(struct summary *summary, const struct student *student, const char *effect,
                        const char *cause);
void summary_finish(struct summary *summary);
void summary_clear(struct summary *summary);

guint summary_count_notices(const struct summary *summary, const char *effect);

#endif
