// What a course system says about when an upload arrived.
#ifndef GRADER_CLASS_ARRIVAL_H
#define GRADER_CLASS_ARRIVAL_H

#include <glib.h>
#include <stdbool.h>

// "Late" and "on time" are by the system's own deadline. Of two reports on one upload, the one
// whose kind comes first here counts.
enum arrival_kind {
    ARRIVED_AT,           // `seconds` since 1970
    ARRIVED_IN_EXTENSION, // on time, by an extension that the system has granted
    ARRIVED_ON_TIME,
    ARRIVED_LATE_BY,       // `seconds`
    ARRIVED_A_DAY_ASSUMED, // late, and format 1 of the class folder has counted that as one day
    ARRIVED_LATE,          // by an amount that the system does not give
    ARRIVAL_OUT_OF_DATE,   // the worksheet describes another upload than the download holds
    ARRIVAL_UNSTATED,
    ARRIVAL_KIND_COUNT
};

struct arrival {
    enum arrival_kind kind;
    gint64 seconds;
    bool is_disputed; // a worksheet has also called the same upload later than this
    char
        clock[96]; // the time that a Moodle worksheet shows, in a zone that it does not name; or ""
};

static inline bool arrival_is_better(const struct arrival *a, const struct arrival *b) {
    return a->kind != b->kind ? a->kind < b->kind : a->seconds < b->seconds;
}

// Returns whether what a download says now fits an upload that is known already.
static inline bool arrival_may_be_same(const struct arrival *known, const struct arrival *now) {
    if (now->kind == ARRIVAL_UNSTATED)
        return true;
    if (known->kind == ARRIVED_A_DAY_ASSUMED)
        return now->kind == ARRIVED_LATE;
    return known->kind == now->kind && known->seconds == now->seconds;
}

#endif
