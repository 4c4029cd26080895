// A made-up class that has handed lab 05 in to Canvas, with the marks that the rubric gives it. No
// two files are alike. Some are broken, and some try to reach what the cohort has set up for them:
// a file, a process, and a port on the loopback interface.
#ifndef TESTS_SUPPORT_COHORT_H
#define TESTS_SUPPORT_COHORT_H

#include "tests/support/downloads.h"

enum { COHORT_MISDEEDS = 16 };

struct cohort {
    int count;
    int every; // how many students there are to each that is broken or misbehaves
    const char *folder, *download, *out;
    int listener, port;
    GPid bystander;
};

struct cohort cohort_new(int count, int every);
const char *cohort_id(int index);

// That each student has the expected mark in `out`, as a run with no GPU gives it.
void cohort_check_marks(const struct cohort *cohort);
// That nothing was reached. It also ends the process and closes the port.
void cohort_end(struct cohort *cohort);

#endif
