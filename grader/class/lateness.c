#include "grader/class/lateness.h"

#include <math.h>

#include "grader/class/dates.h"

struct deadline {
    const struct terms *terms;
    double allowance_s; // the extension and the grace period
    double system_s;    // how long after this lab's deadline the course system's is; NAN if unknown
};

// A row for the lab counts before one for the whole assignment.
double extension_days(const struct student *student, const struct lab *lab) {
    double days = 0;
    for (guint i = 0; i < student->adjustments->len; i++) {
        const struct adjustment *row = student->adjustments->pdata[i];
        if (!isnan(row->extension_days) && row->lab == lab)
            return row->extension_days;
        if (!isnan(row->extension_days) && !row->lab)
            days = row->extension_days;
    }
    return days;
}

static struct deadline deadline_for(const struct course *course, const struct student *student,
                                    const struct lab *lab) {
    const struct terms *terms = course_terms(course, lab);
    struct deadline deadline = {terms,
                                DAY_S * extension_days(student, lab) + (double)terms->grace_s,
                                .system_s = terms->due ? NAN : 0};
    if (course->due)
        deadline.system_s =
            (double)(g_date_time_to_unix(course->due) - g_date_time_to_unix(terms->due));
    return deadline;
}

static double days_of(const struct deadline *deadline, double after_due_s) {
    return fmax(0, ceil((after_due_s - deadline->allowance_s) / DAY_S));
}

static struct lateness known(const struct deadline *deadline, double after_due_s) {
    return (struct lateness){days_of(deadline, after_due_s), .certainty = LATENESS_KNOWN};
}

static struct lateness assumed(double days, const char *cause) {
    return (struct lateness){days, .certainty = LATENESS_ASSUMED, .cause = cause};
}

static struct lateness at_least(double days, const char *cause) {
    return (struct lateness){days, .certainty = LATENESS_UNKNOWN, .cause = cause};
}

static struct lateness lateness_at(const struct deadline *deadline, gint64 time_s) {
    if (!deadline->terms->due)
        return assumed(
            0, "The course file has a late penalty, and no `due`, so work counts as on time");
    return known(deadline, (double)(time_s - g_date_time_to_unix(deadline->terms->due)));
}

// Returns how long after the deadline a worksheet's time is, in the deadline's zone; or NAN.
static double clock_after_due_s(const struct deadline *deadline, const struct arrival *arrival) {
    GDateTime *due = deadline->terms->due;
    g_autoptr(GDateTime) time =
        due && *arrival->clock ? date_from_text(arrival->clock, due, NULL) : NULL;
    return time ? (double)(g_date_time_to_unix(time) - g_date_time_to_unix(due)) : NAN;
}

// Work that was on time for the course system can still be late for a lab that was due earlier.
static struct lateness lateness_of_timely(const struct deadline *deadline,
                                          const struct arrival *arrival) {
    const double clock_s = clock_after_due_s(deadline, arrival);
    const bool is_extended = arrival->kind == ARRIVED_IN_EXTENSION;
    if (!is_extended && clock_s > deadline->system_s && days_of(deadline, clock_s) > 0)
        return at_least(0, "Moodle does not call the work late, but gives a time after `due`");
    if (!is_extended && !isnan(clock_s))
        return known(deadline, clock_s);
    if (!isnan(deadline->system_s) && days_of(deadline, deadline->system_s) == 0)
        return known(deadline, 0);
    return assumed(0, "The download does not say whether work met a lab's own, earlier deadline, "
                      "so it counts as on time");
}

static struct lateness lateness_of_late(const struct deadline *deadline,
                                        const struct arrival *arrival) {
    const double clock_s = clock_after_due_s(deadline, arrival);
    if (arrival->kind == ARRIVED_LATE_BY && !isnan(deadline->system_s)) {
        // Moodle leaves out the minutes after "6 days", and the worksheet's time supplies them.
        const double stated_s = (double)arrival->seconds + deadline->system_s;
        const bool is_finer = clock_s > stated_s && clock_s < stated_s + HOUR_S;
        return known(deadline, is_finer ? clock_s : stated_s);
    }
    if (!isnan(clock_s))
        return known(deadline, clock_s);
    if (isnan(deadline->system_s))
        return at_least(0, "The download says late, and [course] has no `due` to say after what");
    return at_least(days_of(deadline, deadline->system_s + 1),
                    "The download says late, but not by how much");
}

static struct lateness lateness_of_arrival(const struct deadline *deadline,
                                           const struct arrival *arrival) {
    switch (arrival->kind) {
    case ARRIVED_AT:
        return lateness_at(deadline, arrival->seconds);
    case ARRIVED_IN_EXTENSION:
    case ARRIVED_ON_TIME:
        return lateness_of_timely(deadline, arrival);
    case ARRIVED_LATE_BY:
    case ARRIVED_LATE:
        return lateness_of_late(deadline, arrival);
    case ARRIVED_A_DAY_ASSUMED:
        return assumed(days_of(deadline, DAY_S),
                       "Canvas says late, but not by how much, and an earlier peaklab has counted "
                       "that as one day");
    case ARRIVAL_OUT_OF_DATE:
        return at_least(0, "The worksheet and the download describe different uploads (export "
                           "both again)");
    default:
        return assumed(0, "The download does not say who was late, so work counts as on time");
    }
}

// A row that names no upload is for the first whose lateness is not known, so that it still means
// the same one after later downloads. If all are known it is for the late ones, or else for all.
static bool is_meant_by_plain_row(const struct deadline *deadline, const struct student *student,
                                  const struct upload *upload) {
    const struct deadline strict = {deadline->terms, .system_s = deadline->system_s};
    int first_unknown = G_MAXINT;
    bool is_any_late = false;
    for (guint i = 0; i < student->uploads->len; i++) {
        const struct upload *other = student->uploads->pdata[i];
        const struct lateness lateness = lateness_of_arrival(&strict, &other->arrival);
        is_any_late |= lateness.days > 0;
        if (lateness.certainty != LATENESS_KNOWN)
            first_unknown = MIN(first_unknown, other->number);
    }
    if (first_unknown != G_MAXINT)
        return upload->number == first_unknown;
    return !is_any_late || lateness_of_arrival(&strict, &upload->arrival).days > 0;
}

// Returns the row that gives lateness for this upload, or with 0 for no upload in particular.
static const struct adjustment *find_row(const GPtrArray *rows, const struct lab *lab, int number) {
    const struct adjustment *found = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const struct adjustment *row = rows->pdata[i];
        const bool fits = number ? row->upload == number : isnan(row->upload);
        if (fits && adjustment_gives_lateness(row) && (row->lab == lab || (!row->lab && !found)))
            found = row;
    }
    return found;
}

static struct lateness lateness_of_row(const struct deadline *deadline,
                                       const struct adjustment *row) {
    return row->submitted_s ? lateness_at(deadline, row->submitted_s)
                            : known(deadline, DAY_S * row->days_late);
}

static struct lateness find_lateness(const struct class *class, const struct student *student,
                                     const struct lab *lab, const struct upload *upload) {
    const struct deadline deadline = deadline_for(class->course, student, lab);
    const struct adjustment *own = find_row(student->adjustments, lab, upload->number);
    const struct adjustment *plain = find_row(student->adjustments, lab, 0);
    if (own || (plain && is_meant_by_plain_row(&deadline, student, upload)))
        return lateness_of_row(&deadline, own ? own : plain);
    const struct lateness stated = lateness_of_arrival(&deadline, &upload->arrival);
    if (stated.certainty == LATENESS_KNOWN)
        return stated;
    if (plain)
        return at_least(stated.days, "The student's row in adjustments.csv has no `upload`, so it "
                                     "is for an earlier upload than this");
    const struct adjustment *general = find_row(class->rows_for_everyone, lab, 0);
    return general ? lateness_of_row(&deadline, general) : stated;
}

struct lateness lateness_of(const struct class *class, const struct student *student,
                            const struct lab *lab, const struct upload *upload) {
    struct lateness lateness = find_lateness(class, student, lab, upload);
    const double percent = course_terms(class->course, lab)->late_percent;
    lateness.kept_share = fmax(0, 1 - lateness.days * percent / 100);
    if (percent == 0 || lateness.kept_share == 0)
        lateness.certainty = LATENESS_KNOWN;
    return lateness;
}
