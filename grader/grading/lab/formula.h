// A function of a reasoning lab: its cases, and what explains a submission's answers to them.
#ifndef GRADER_GRADING_LAB_FORMULA_H
#define GRADER_GRADING_LAB_FORMULA_H

#include "grader/findings/finding.h"
#include "grader/grading/formula_spec.h"

// Enough that a table of twenty entries is all but sure to be asked for each.
enum { FORMULA_CASES = 200, FORMULA_SMALL_CASES = 100 };

struct formula {
    const struct spec_formula *spec;
    char *name;
    char **parameters; // their names
    bool is_whole;     // it returns an integer
};

// False if the prototype is not of the form `type name(type name, ...)`.
bool formula_open(struct formula *out, const struct spec_formula *spec);
void formula_clear(struct formula *formula);

struct formula_case {
    double arguments[FORMULA_MAX_ARGUMENTS];
    double got;
};

void formula_draw(struct formula_case cases[FORMULA_CASES], const struct formula *formula,
                  uint64_t key);
bool formula_is_right(const struct formula *formula, const struct formula_case *answered);

// "matmul_flops(m = 2, n = 3, k = 4)"
char *formula_describe_call(const struct formula *formula, const struct formula_case *one);

// The fewest slips that account for every answer, as a set of bits, or -1 if none do. The bit
// FORMULA_MAX_SLIPS stands for arithmetic in 32 bits, which any whole formula is open to.
int formula_find_slips(const struct formula *formula,
                       const struct formula_case cases[FORMULA_CASES]);

// At least one answer is wrong.
void formula_explain(struct findings *findings, struct source_place place,
                     const struct formula *formula, const struct formula_case cases[FORMULA_CASES]);

#endif
