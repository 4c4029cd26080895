// Checks an output on the GPU that is too large for the oracle to compute in full.
#ifndef GRADER_GRADING_TIMING_OUTPUT_CHECKS_H
#define GRADER_GRADING_TIMING_OUTPUT_CHECKS_H

#include "grader/grading/timing/gpu_problem.h"

enum { MOST_SAMPLED_ELEMENTS = 64 };

// An element of an output, with the oracle's answer for it.
struct sampled_element {
    int output;
    size_t index;
    struct spec_answer answer;
};

struct sampled_elements {
    size_t count;
    struct sampled_element items[MOST_SAMPLED_ELEMENTS];
};

// Picks as many random elements as the oracle can compute in a few milliseconds. If one element
// takes longer, it picks none, unless `at_least_one` is set. An array oracle gives none.
void sample_elements(struct sampled_elements *out, const struct problem *problem,
                     bool at_least_one);

// Checks that the whole output is written and that the sampled elements are right. If not, it adds
// a finding and returns false.
bool output_matches_sample(struct findings *findings, const struct sampled_elements *sampled,
                           struct rig *rig, const struct problem *problem);

// Adds the finding for the wrong elements of `array`, which holds an output of this problem.
void explain_differences(struct findings *findings, const struct problem *problem,
                         device_address array, struct differences differences);

#endif
