// The figures of a whole class, gathered one mark at a time.
#ifndef GRADER_CLASS_SUMMARY_H
#define GRADER_CLASS_SUMMARY_H

#include "grader/class/changes.h"
#include "grader/class/similar.h"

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
    const char *effect;            // a status but "final"; or "unmatched", "assumed" or "remark"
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
    guint waiting_for_gpu, waiting_for_written; // students
    GPtrArray *assumptions;                     // sentences on why lateness is not known
    GPtrArray *assumed_ids; // for each of those, the ids of its students, in a GString
    GArray *changes;
    struct similarity similarity;
};

struct summary summary_start(const struct class *class);
void summary_add(struct summary *summary, const struct mark *mark);
void summary_add_notice(struct summary *summary, const struct student *student, const char *effect,
                        const char *cause);
void summary_finish(struct summary *summary);
void summary_clear(struct summary *summary);

// Returns whether any notice is more than a remark.
bool summary_needs_decision(const struct summary *summary);

#endif
