// Describes when an upload arrived, as reported by a course system (Canvas, Moodle or Gradescope).
#ifndef GRADER_CLASS_ARRIVAL_H
#define GRADER_CLASS_ARRIVAL_H

#include <glib.h>
#include <stdbool.h>

// What is known about an upload's arrival. "Late" and "on time" refer to the course system's own
// deadline. If two reports on one upload differ, the kind that is listed first here wins.
enum arrival_kind {
    ARRIVED_AT,           // at the time `seconds`, counted from 1970
    ARRIVED_IN_EXTENSION, // on time, by an extension that the system has granted
    ARRIVED_ON_TIME,
    ARRIVED_LATE_BY,       // late by `seconds`
    ARRIVED_A_DAY_ASSUMED, // late; an old class folder (format 1) counted it as one day
    ARRIVED_LATE,          // late by an amount that the system does not give
    ARRIVAL_OUT_OF_DATE,   // the Moodle worksheet and the download describe different uploads
    ARRIVAL_UNSTATED,
};

struct arrival {
    enum arrival_kind kind;
    gint64 seconds;
    bool is_disputed; // another worksheet row reported this upload as later
    // The time that a Moodle worksheet shows, or "". The worksheet does not name the time zone.
    char clock[96];
};

// Returns whether report `a` wins over `b`: its kind is listed first, or the kinds are equal and
// `a` is earlier.
static inline bool arrival_is_better(const struct arrival *a, const struct arrival *b) {
    return a->kind != b->kind ? a->kind < b->kind : a->seconds < b->seconds;
}

// Returns whether the arrival in a new download (`now`) could belong to an already `known` upload.
static inline bool arrival_may_be_same(const struct arrival *known, const struct arrival *now) {
    if (now->kind == ARRIVAL_UNSTATED)
        return true;
    if (known->kind == ARRIVED_A_DAY_ASSUMED)
        return now->kind == ARRIVED_LATE;
    return known->kind == now->kind && known->seconds == now->seconds;
}

#endif
