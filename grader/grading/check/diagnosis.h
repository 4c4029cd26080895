// Compares an output with the oracle, and says what kind of mistake the differences point to.
#ifndef GRADER_GRADING_CHECK_DIAGNOSIS_H
#define GRADER_GRADING_CHECK_DIAGNOSIS_H

#include "grader/grading/check/problem.h"

// What else is known about the submission.
struct clues {
    bool asked_for_nothing;        // no launch, and no copy
    bool output_is_on_host;        // so the function has to copy it there
    const struct problem *earlier; // the same shape with other values, which it got right; or NULL
    const char *right_group;       // of other shapes, all of which it got right; or NULL
    int right_squares, right_oblongs; // outputs that it got right, by shape
};

// An element whose bits are all ones has not been written.
bool is_poison(const void *array, size_t index, enum precision precision);

// Adds no finding if the output is right.
void diagnose_output(struct findings *findings, const struct problem *problem, const void *output,
                     const struct clues *clues);

// `index` is the first of the `count` elements of an input that are not what they were.
void explain_changed_input(struct findings *findings, const struct spec_argument *input,
                           size_t count, size_t index);

#endif
