// Works out the time model's constants from what was measured on a card, and reports them.
#ifndef GRADER_PEAK_TIMINGS_H
#define GRADER_PEAK_TIMINGS_H

#include <stdio.h>

#include "grader/output/json.h"
#include "grader/peak/card_peaks.h"
#include "grader/prediction/saved_timings.h"

// The names of the probes that timings_of needs besides the trials. NULL ends the list.
extern const char *const timings_probes[];

// Returns a machine in which only the card and the saved_constants are set. The rows of `peaks`
// must be those of timings_probes, in order.
struct machine timings_of(const struct card_peaks *peaks);

void print_timings(FILE *out, const struct machine *measured, const struct machine *kits);
json_t *json_of_timings(const struct machine *measured, const struct machine *kits);

#endif
