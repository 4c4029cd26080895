// Works out how late one of a student's uploads is for one lab, and whether that is certain.
#ifndef GRADER_CLASS_LATENESS_H
#define GRADER_CLASS_LATENESS_H

#include "grader/class/class.h"

enum certainty {
    LATENESS_KNOWN,   // or it does not matter, as there is no penalty
    LATENESS_ASSUMED, // nothing says otherwise, so the mark is given, and the instructor is told
    LATENESS_UNKNOWN, // something says late, so the points wait; `days` is the least that it can be
};

struct lateness {
    double days;       // begun, after any extension and the grace period
    double kept_share; // of the points, after the penalty
    enum certainty certainty;
    const char *cause;      // a sentence on why it is not known
    const char *general_id; // of the row in adjustments.csv that settles all such cases, or NULL
};

// With no upload, nothing is late.
struct lateness lateness_of(const struct class *class, const struct student *student,
                            const struct lab *lab, const struct upload *upload);

// Returns the student's uploads in order of their lateness for the lab.
GPtrArray *uploads_least_late_first(const struct class *class, const struct student *student,
                                    const struct lab *lab);

// Returns the days that adjustments.csv gives the student for this lab.
double extension_days(const struct student *student, const struct lab *lab);

#endif
