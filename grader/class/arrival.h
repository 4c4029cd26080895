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
    char
        clock[96]; // the time that a Moodle worksheet shows, in a zone that it does not name; or ""
};

static inline bool arrival_is_better(const struct arrival *a, const struct arrival *b) {
    return a->kind != b->kind ? a->kind < b->kind : a->seconds < b->seconds;
}

#endif
