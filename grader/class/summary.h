// Gathers the statistics of a whole class, one mark at a time.
#ifndef GRADER_CLASS_SUMMARY_H
#define GRADER_CLASS_SUMMARY_H

#include "grader/class/similar.h"

enum { SUMMARY_BINS = 11, LEADER_COUNT = 10 };

// A change in one student's mark. `status_before` is "" for a new student, and `status` is "" for
// one who has left. Points are NAN if there are none to show.
struct change {
    const char *id, *name;
    double points_before, points;
    const char *status_before, *status;
    const char *cause;
};

// Adds a change if `before` and `now` differ in points or status. Each is a student's entry in
// marks.json, or NULL. `obstacle` says why the mark is not final now, or is NULL.
void changes_add(GArray *changes, const struct class *class, const char *id, json_t *before,
                 json_t *now, const char *obstacle);

// Returns the change in words: "From 270 (final) to 300 (final)." and its cause.
const char *change_as_text(const struct change *change);

// One student's points or speed, as an entry in a ranking.
struct placing {
    const struct student *student;
    double value;
    double rate; // for a speed: the absolute rate, in the task's unit
};

// A ranking with its histogram. Bin i counts the values from i/10 of `whole` up to (i + 1)/10. The
// last bin counts all values of `whole` or more.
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

// A message for the instructor, which either needs a decision or is only a remark.
struct notice {
    const struct student *student; // or NULL
    const char *effect; // any status except "final"; or "unmatched", "assumed" or "remark"
    const char *cause;
};

struct summary {
    const struct class *class;
    guint statuses[MARK_HELD + 1];
    struct distribution scores;         // the points of the students whose mark is final or pending
    struct task_summary *tasks;         // for each of the class's tasks
    guint findings[FINDING_CODE_COUNT]; // how many students got each finding
    enum finding_code commonest[FINDING_CODE_COUNT]; // every finding code, most common first
    GArray *notices;
    guint waiting_for_gpu, waiting_for_written; // numbers of students
    GPtrArray *assumptions;                     // sentences on why lateness is not known
    GPtrArray *assumed_ids; // for each assumption, a GString with the ids of its students
    GArray *changes;
    struct similarity similarity;
};

struct summary summary_start(const struct class *class);
void summary_add(struct summary *summary, const struct mark *mark);
void summary_add_notice(struct summary *summary, const struct student *student, const char *effect,
                        const char *cause);
void summary_finish(struct summary *summary);
void summary_clear(struct summary *summary);

bool notice_is_remark(const struct notice *notice);
// Returns whether any notice is more than a remark.
bool summary_needs_decision(const struct summary *summary);

#endif
