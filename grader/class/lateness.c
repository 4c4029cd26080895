#include "grader/class/lateness.h"

#include <math.h>

#include "grader/grading/course/dates.h"

struct deadline {
    const struct terms *terms;
    double allowance_s; // the extension and the grace period
    double system_s;    // the course system's deadline minus this lab's; NAN if unknown
};

// Returns the student's extension. A row for the lab overrides a row for the whole assignment.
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

static struct lateness assumed(double days, const char *general_id, const char *cause) {
    return (struct lateness){days, .certainty = LATENESS_ASSUMED, cause, general_id};
}

static struct lateness at_least(double days, const char *general_id, const char *cause) {
    return (struct lateness){days, .certainty = LATENESS_UNKNOWN, cause, general_id};
}

static struct lateness lateness_at(const struct deadline *deadline, gint64 time_s) {
    if (!deadline->terms->due)
        return assumed(
            0, ALL_UNSTATED,
            "The course file has a late penalty and no `due`, so work counts as on time.");
    return known(deadline, (double)(time_s - g_date_time_to_unix(deadline->terms->due)));
}

// Returns the seconds from the deadline to the worksheet's time, which is read in the deadline's
// time zone. Returns NAN if either is unknown.
static double clock_after_due_s(const struct deadline *deadline, const struct arrival *arrival) {
    GDateTime *due = deadline->terms->due;
    g_autoptr(GDateTime) time =
        due && *arrival->clock ? date_from_text(arrival->clock, due, NULL) : NULL;
    return time ? (double)(g_date_time_to_unix(time) - g_date_time_to_unix(due)) : NAN;
}

// Returns the lateness of work that the course system calls on time. Such work can still be late
// for a lab that was due earlier.
static struct lateness lateness_of_timely(const struct deadline *deadline,
                                          const struct arrival *arrival) {
    const double clock_s = clock_after_due_s(deadline, arrival);
    const bool is_extended = arrival->kind == ARRIVED_IN_EXTENSION;
    if (!is_extended && clock_s > deadline->system_s && days_of(deadline, clock_s) > 0)
        return at_least(0, NULL,
                        "Moodle does not call the work late, but its time is after `due`.");
    if (!is_extended && !isnan(clock_s))
        return known(deadline, clock_s);
    if (!isnan(deadline->system_s) && days_of(deadline, deadline->system_s) == 0)
        return known(deadline, 0);
    return assumed(0, ALL_UNSTATED,
                   "The download does not say whether work met a lab's own, earlier "
                   "deadline, so it counts as on time.");
}

// Returns the lateness of work that Moodle calls late by a given amount. Moodle leaves out the
// minutes from an amount in days, such as "6 days", but the worksheet's time can supply them.
static struct lateness lateness_by_amount(const struct deadline *deadline,
                                          const struct arrival *arrival) {
    const double clock_s = clock_after_due_s(deadline, arrival);
    const double least_s = (double)arrival->seconds + deadline->system_s;
    const double most_s = least_s + (arrival->seconds >= DAY_S ? HOUR_S - 1 : 0);
    if (clock_s >= least_s - MINUTE_S && clock_s <= most_s)
        return known(deadline, clock_s);
    if (!isnan(clock_s) && days_of(deadline, clock_s) < days_of(deadline, least_s))
        return at_least(days_of(deadline, clock_s), NULL,
                        "Moodle's deadline is earlier than `due`. If you have moved it, move it in "
                        "Moodle too, and export the worksheet again.");
    if (days_of(deadline, least_s) == days_of(deadline, most_s))
        return known(deadline, least_s);
    return assumed(
        days_of(deadline, least_s), NULL,
        "Moodle leaves out the minutes, which may begin one more day. That day is not counted.");
}

static struct lateness lateness_of_late(const struct deadline *deadline,
                                        const struct arrival *arrival) {
    if (arrival->kind == ARRIVED_LATE_BY && !isnan(deadline->system_s))
        return lateness_by_amount(deadline, arrival);
    const double clock_s = clock_after_due_s(deadline, arrival);
    if (!isnan(clock_s))
        return known(deadline, clock_s);
    if (isnan(deadline->system_s))
        return at_least(0, ALL_LATE,
                        "The download says late, but [course] has no `due` to count from.");
    return at_least(days_of(deadline, deadline->system_s + 1), ALL_LATE,
                    "The download says late, but not by how much.");
}

static struct lateness lateness_of_kind(const struct deadline *deadline,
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
        return assumed(days_of(deadline, DAY_S), ALL_LATE,
                       "Canvas says late, but not by how much. An earlier peaklab has counted that "
                       "as one day, which stays.");
    case ARRIVAL_OUT_OF_DATE:
        return at_least(
            0, NULL,
            "The worksheet and the download describe different uploads. Export both again.");
    default:
        return assumed(0, ALL_UNSTATED,
                       "The download does not say who was late, so work counts as on time.");
    }
}

static struct lateness lateness_of_arrival(const struct deadline *deadline,
                                           const struct arrival *arrival) {
    const struct lateness lateness = lateness_of_kind(deadline, arrival);
    if (!arrival->is_disputed || lateness.certainty != LATENESS_KNOWN)
        return lateness;
    return assumed(
        lateness.days, NULL,
        "Two worksheets, or two members' rows, differ on how late the same files are. The "
        "lesser lateness counts.");
}

// Returns whether a row that names no upload applies to this upload. Such a row applies to the
// first upload that is not known to be on time, so later downloads do not change its meaning. If
// all uploads are on time, it applies to all.
static bool is_meant_by_plain_row(const struct deadline *deadline, const struct student *student,
                                  const struct upload *upload) {
    const struct deadline strict = {deadline->terms, .system_s = deadline->system_s};
    int first = G_MAXINT;
    for (guint i = 0; i < student->uploads->len; i++) {
        const struct upload *other = student->uploads->pdata[i];
        const struct lateness lateness = lateness_of_arrival(&strict, &other->arrival);
        if (lateness.days > 0 || lateness.certainty != LATENESS_KNOWN ||
            other->arrival.kind == ARRIVED_LATE_BY)
            first = MIN(first, other->number);
    }
    return first == G_MAXINT || upload->number == first;
}

// Returns the row that gives the lateness of upload `number`, or NULL. A `number` of 0 selects rows
// that name no upload. If `id` is not NULL, only rows with that id count. A row for the lab
// overrides a row for the whole assignment.
static const struct adjustment *find_row(const GPtrArray *rows, const char *id,
                                         const struct lab *lab, int number) {
    const struct adjustment *found = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const struct adjustment *row = rows->pdata[i];
        const bool fits = (number ? row->upload == number : isnan(row->upload)) &&
                          (!id || strcmp(row->id, id) == 0);
        if (fits && adjustment_gives_lateness(row) && (row->lab == lab || (!row->lab && !found)))
            found = row;
    }
    return found;
}

// Returns the lateness that an adjustment row gives. In a row for the whole assignment, `days_late`
// counts from the course's deadline, which may differ from the lab's.
static struct lateness lateness_of_row(const struct deadline *deadline,
                                       const struct adjustment *row) {
    if (row->submitted_s)
        return lateness_at(deadline, row->submitted_s);
    const bool is_shifted = !row->lab && row->days_late > 0 && !isnan(deadline->system_s);
    return known(deadline, DAY_S * row->days_late + (is_shifted ? deadline->system_s : 0));
}

static struct lateness find_lateness(const struct class *class, const struct student *student,
                                     const struct lab *lab, const struct upload *upload) {
    const struct deadline deadline = deadline_for(class->course, student, lab);
    const struct adjustment *own = find_row(student->adjustments, NULL, lab, upload->number);
    const struct adjustment *plain = find_row(student->adjustments, NULL, lab, 0);
    if (own || (plain && is_meant_by_plain_row(&deadline, student, upload)))
        return lateness_of_row(&deadline, own ? own : plain);
    const struct lateness stated = lateness_of_arrival(&deadline, &upload->arrival);
    if (stated.certainty == LATENESS_KNOWN)
        return stated;
    if (plain)
        return at_least(stated.days, NULL,
                        "The student's lateness in adjustments.csv names no `upload`, and is taken "
                        "to be that of another one.");
    const struct adjustment *general =
        stated.general_id ? find_row(class->adjustments, stated.general_id, lab, 0) : NULL;
    return general ? lateness_of_row(&deadline, general) : stated;
}

struct lateness lateness_of(const struct class *class, const struct student *student,
                            const struct lab *lab, const struct upload *upload) {
    if (!upload)
        return (struct lateness){.kept_share = 1};
    struct lateness lateness = find_lateness(class, student, lab, upload);
    const double percent = course_terms(class->course, lab)->late_percent;
    lateness.kept_share = fmax(0, 1 - lateness.days * percent / 100);
    if (percent == 0 || lateness.kept_share == 0)
        lateness.certainty = LATENESS_KNOWN;
    return lateness;
}

struct ordering {
    const struct class *class;
    const struct student *student;
    const struct lab *lab;
};

static int least_late_first(const void *a, const void *b, void *context) {
    const struct ordering *by = context;
    const struct lateness first =
        lateness_of(by->class, by->student, by->lab, *(const struct upload *const *)a);
    const struct lateness second =
        lateness_of(by->class, by->student, by->lab, *(const struct upload *const *)b);
    if (first.days != second.days)
        return first.days < second.days ? -1 : 1;
    return (int)first.certainty - (int)second.certainty;
}

GPtrArray *uploads_least_late_first(const struct class *class, const struct student *student,
                                    const struct lab *lab) {
    GPtrArray *uploads = g_ptr_array_copy(student->uploads, NULL, NULL);
    g_ptr_array_sort_with_data(uploads, least_late_first, &(struct ordering){class, student, lab});
    return uploads;
}
