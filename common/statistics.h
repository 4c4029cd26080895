// Estimates the median of some timings, with a confidence interval.
#ifndef COMMON_STATISTICS_H
#define COMMON_STATISTICS_H

#include <stddef.h>

// A median with its confidence interval. The true median lies from `low` to `high` with at least
// 95% confidence, for any distribution. Fewer than six samples cannot give that confidence; then
// the interval is their whole range.
struct estimate {
    double median;
    double low, high;
};

// Returns the median of the samples, with its interval. `count` must be from 1 to 1000.
struct estimate estimate_median(const double *samples, size_t count);

#endif
