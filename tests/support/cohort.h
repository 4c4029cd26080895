// Makes up a class that has handed lab 05 in to Canvas, and checks the marks that it gets. No two
// files are alike. Some are broken, and some try to escape confinement and reach targets that the
// cohort has set up: a file, a process, and a port on the loopback interface.
#ifndef TESTS_SUPPORT_COHORT_H
#define TESTS_SUPPORT_COHORT_H

#include "tests/support/downloads.h"

enum { COHORT_MISDEEDS = 16 };

struct cohort {
    int count;
    int every; // one student in this many has a broken or misbehaving file
    const char *folder, *download, *out;
    int listener, port;
    GPid bystander;
};

struct cohort cohort_new(int count, int every);
const char *cohort_id(int index);

// Checks that each student has the expected mark in `out`, for a run with no GPU.
void cohort_check_marks(const struct cohort *cohort);
// Checks that no submission reached a target. Then ends the target process and closes the port.
void cohort_end(struct cohort *cohort);

#endif
