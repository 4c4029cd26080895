// Specifies the two record kernels that no lab has a task for: c (m x n) = a (m x k) * transpose(b
// (n x k)), in fp16 and bf16. The sums are kept in fp32, and rounded once to the inputs' format.
#ifndef GRADER_BENCH_HALF_GEMM_SPEC_H
#define GRADER_BENCH_HALF_GEMM_SPEC_H

#include "grader/grading/spec.h"

enum { SIZE_M, SIZE_N, SIZE_K, SIZE_PRECISION }; // a case's sizes

extern const struct spec_task gemm_mma_spec, gemm_wgmma_spec;

#endif
