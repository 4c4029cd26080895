// The types and helpers for the spec.c of a reasoning lab. It defines formulas (C functions from
// numbers to a number) and slips (mistakes that people often make in them). The grader looks up
// `lab_formulas`. docs/labs.md walks through an example.
#ifndef GRADER_GRADING_FORMULA_SPEC_H
#define GRADER_GRADING_FORMULA_SPEC_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "common/random.h"

enum { FORMULA_MAX_ARGUMENTS = 8, FORMULA_MAX_SLIPS = 6 };

// `answer` returns this when a slip gives a wrong value that cannot be predicted.
#define ANY_WRONG_VALUE ((double)NAN)

struct spec_slip {
    const char *code; // the code of the finding that reports the slip
    const char *message;
};

struct spec_formula {
    const char *task;      // the name of its task in lab.ini
    const char *prototype; // "uint64_t axpy_flops(int n)"; a double is compared to 1 part in 10^6
    // Draws the arguments of one case. Findings quote small cases, which can be worked by hand.
    void (*draw)(double *arguments, uint64_t key, bool is_small);
    // Returns the right value if `slips` is 0. If bit i is set, the result includes slips[i].
    double (*answer)(const double *arguments, unsigned slips);
    struct spec_slip slips[FORMULA_MAX_SLIPS];
};

// The lab's formulas. The list ends with {0}.
extern const struct spec_formula lab_formulas[];

// Returns a random integer from `least` to `most`. Each `index` gives an independent draw.
static inline double spec_between(uint64_t key, int index, uint64_t least, uint64_t most) {
    return (double)(least + random_bits(key, index) % (most - least + 1));
}

// Picks one of the listed numbers at random.
#define SPEC_ONE_OF(key, index, ...)                                                               \
    ((const double[]){__VA_ARGS__})[random_bits(key, index) %                                      \
                                    (sizeof((const double[]){__VA_ARGS__}) / sizeof(double))]

static inline bool spec_has(unsigned slips, int slip) {
    return slips >> slip & 1;
}

// Returns `slipped` if bit `slip` of `slips` is set, and otherwise `usual`.
static inline double spec_unless(unsigned slips, int slip, double usual, double slipped) {
    return spec_has(slips, slip) ? slipped : usual;
}

#endif
