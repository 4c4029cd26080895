// Code that the specs of the SGEMM labs share: c (m x n) = a (m x k) * b (k x n), in fp32.
// A case's sizes are m, n and k, and k is at most 1600, or 2048 when timed.
#ifndef GRADER_GRADING_SGEMM_SPEC_H
#define GRADER_GRADING_SGEMM_SPEC_H

#include <float.h>
#include <math.h>
#include <string.h>

#include "grader/grading/spec.h"

enum { M, N, K };                                  // a case's sizes
enum { ARG_C, ARG_A, ARG_B, ARG_M, ARG_N, ARG_K }; // the function's arguments

// Returns the random values for an input. With integers every partial sum is exact, in any order,
// while k |a| |b| stays within 2^24: 1600 x 100 x 100 when checking, and 2048 x 4095 x 2 when
// timing. The checked values are exact in fp16 and TF32 too, so a wrong result there means a wrong
// index. The timed values of `a` have too many bits for either format.
static inline struct random_stream input_values(const struct spec_case *shape,
                                                uint32_t timed_limit) {
    if (shape->tests_precision)
        return spec_reals(FLT_MANT_DIG);
    return spec_integers(strcmp(shape->group, "timed") == 0 ? timed_limit : 100);
}

static inline struct spec_call describe(const struct spec_case *shape) {
    const size_t m = shape->size[M];
    const size_t n = shape->size[N];
    const size_t k = shape->size[K];
    return (struct spec_call){
        .arguments =
            {
                [ARG_C] = spec_output("c", PRECISION_FP32, m, n),
                [ARG_A] = spec_input("a", PRECISION_FP32, m, k, input_values(shape, 4095)),
                [ARG_B] = spec_input("b", PRECISION_FP32, k, n, input_values(shape, 2)),
                [ARG_M] = spec_int("m", m),
                [ARG_N] = spec_int("n", n),
                [ARG_K] = spec_int("k", k),
            },
        .flops = 2.0 * (double)(m * n * k),
        .bytes = sizeof(float) * (double)(m * k + k * n + m * n),
    };
}

// Returns element `index` of c, and its tolerance. In any order, fused or not, a product passes
// through at most k roundings of u = 2^-24, so the error is at most k u / (1 - k u) times the sum
// of |a b|. For k = 32 that is 2^-19 of the sum; rounding the inputs to TF32 or fp16 typically
// costs 2^-14 of it.
static inline struct spec_answer oracle(const struct spec_call *call, const struct spec_case *shape,
                                        size_t index) {
    const size_t n = shape->size[N];
    const size_t k = shape->size[K];
    double sum = 0;
    double magnitude = 0;
    for (size_t i = 0; i < k; i++) {
        const double product =
            spec_read(call, ARG_A, index / n * k + i) * spec_read(call, ARG_B, i * n + index % n);
        sum += product;
        magnitude += fabs(product);
    }
    const double rounding = (double)k * 0x1p-24;
    const double bound = rounding / (1 - rounding) * magnitude;
    return (struct spec_answer){sum, shape->tests_precision ? bound : 0};
}

// Initialises the spec_task of an SGEMM lab. The last arguments are the sizes of the counted case.
#define SGEMM_TASK(checked_cases, timed_cases, ...)                                                \
    {                                                                                              \
        .name = "sgemm",                                                                           \
        .prototype = "void sgemm(float *c, const float *a, const float *b, int m, int n, int k)",  \
        .dimensions = {[M] = {.tile = 128, .most = 16384},                                         \
                       [N] = {.tile = 128, .most = 16384},                                         \
                       [K] = {.tile = 32, .most = 2048, .counts_iterations = true}},               \
        .checked = (checked_cases), .counted = {"counted", .size = {__VA_ARGS__}},                 \
        .timed = (timed_cases), .describe = describe, .oracle = oracle                             \
    }

#endif
