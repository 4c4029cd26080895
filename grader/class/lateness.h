// Works out how late one of a student's uploads is for one lab, and whether that is certain.
#ifndef GRADER_CLASS_LATENESS_H
#define GRADER_CLASS_LATENESS_H

#include "grader/class/class.h"

enum certainty {
    LATENESS_KNOWN,   // or irrelevant, because it cannot change the penalty
    LATENESS_ASSUMED, // the mark is given on an assumption, and the instructor is told
    LATENESS_UNKNOWN, // reported late, so the points are pending; `days` is a lower bound
};

struct lateness {
    double days;       // days late, rounded up, after any extension and the grace period
    double kept_share; // the fraction of the points left after the penalty
    enum certainty certainty;
    const char *cause; // a sentence on why the lateness is not known
    // The id ("*" or "*late") of the adjustments.csv row that would settle all such cases, or NULL.
    const char *general_id;
};

// Returns how late the upload is for the lab. A NULL upload is not late.
struct lateness lateness_of(const struct class *class, const struct student *student,
                            const struct lab *lab, const struct upload *upload);

// Returns the student's uploads in order of their lateness for the lab.
GPtrArray *uploads_least_late_first(const struct class *class, const struct student *student,
                                    const struct lab *lab);

// Returns the days of extension that adjustments.csv gives the student for this lab.
double extension_days(const struct student *student, const struct lab *lab);

#endif
