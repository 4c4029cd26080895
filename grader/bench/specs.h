// Specifies what each record kernel must compute, in the form that labs use. A case that tests
// precision has real inputs and a derived tolerance; any other has whole numbers, and its result
// must be exact.
#ifndef GRADER_BENCH_SPECS_H
#define GRADER_BENCH_SPECS_H

#include "grader/grading/spec.h"

enum { SIZE_ROWS, SIZE_COLS };                    // a transpose's sizes
enum { SIZE_M, SIZE_N, SIZE_K, SIZE_PRECISION };  // a matrix product's sizes
enum { BUFFER_OUT, BUFFER_FIRST, BUFFER_SECOND }; // every kernel's first arguments

extern const struct spec_task triad_spec, sum_spec, transpose_spec;
extern const struct spec_task sgemm_spec, gemm_mma_spec, gemm_wgmma_spec;

// Returns the largest relative error after `roundings` roundings of at most `unit` each.
static inline double rounding_bound(double roundings, double unit) {
    return roundings * unit / (1 - roundings * unit);
}

#endif
