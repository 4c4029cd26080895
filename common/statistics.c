#include "common/statistics.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "common/ordering.h"

static int ascending(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

// Returns how many sorted samples the 95% interval leaves out at each end. A sample falls below the
// true median as often as a fair coin shows heads. So `dropped` samples may be left out while the
// chance of `dropped` heads or fewer stays within 2.5%.
static size_t droppable(size_t count) {
    double exactly = ldexp(1, -(int)count), at_most = exactly;
    for (size_t dropped = 0;; dropped++) {
        exactly *= (double)(count - dropped) / (double)(dropped + 1);
        at_most += exactly;
        if (at_most > 0.025)
            return dropped;
    }
}

struct estimate estimate_median(const double *samples, size_t count) {
    g_autofree double *sorted = g_new(double, count);
    memcpy(sorted, samples, count * sizeof *samples);
    qsort(sorted, count, sizeof *sorted, ascending);
    const size_t dropped = droppable(count);
    return (struct estimate){.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                             .low = sorted[dropped],
                             .high = sorted[count - 1 - dropped]};
}
