// Lab 07: the sum of n floats.
#include <float.h>
#include <math.h>

#include "grader/grading/spec.h"

enum { ARG_OUT, ARG_IN, ARG_N };
enum { SHORT_SUM = 32 }; // the longest sum whose rounding error has a useful bound

static const struct spec_case checked[] = {
    {"partial blocks", .size = {31}},
    {"partial blocks", .size = {255}},
    {"partial blocks", .size = {1025}},
    {"partial blocks", .size = {1200007}}, // more float4s than an H100 holds threads
    {"precision", .size = {SHORT_SUM}, .tests_precision = true},
    {0},
};

// 1 GiB, 512 MiB and 256 MiB, against 50 MiB of L2 on an H100.
static const struct spec_case timed[] = {
    {"timed", .size = {1 << 28}},
    {"timed", .size = {1 << 27}},
    {"timed", .size = {1 << 26}},
    {0},
};

// Integers add up exactly while every partial sum is within 2^24. With random signs, a sum of 2^28
// values up to 100 has a standard deviation of 950,000, so 2^24 is 17 of those away.
// So do the 49,152 fractions of 13 bits, at 16 of those, which are too wide for fp16.
static struct spec_call describe(const struct spec_case *shape) {
    const size_t n = shape->size[0];
    const struct random_stream values = shape->tests_precision
                                            ? spec_reals(n <= SHORT_SUM ? FLT_MANT_DIG : 13)
                                            : spec_integers(100);
    return (struct spec_call){
        .arguments =
            {
                [ARG_OUT] = spec_output("out", PRECISION_FP32, 1, 1),
                [ARG_IN] = spec_input("in", PRECISION_FP32, 1, n, values),
                [ARG_N] = spec_size("n", n),
            },
        .flops = (double)n,
        .bytes = sizeof(float) * (double)n,
    };
}

// In any order a value passes through fewer than n roundings of u = 2^-24, so the error is below
// n u times the sum of the magnitudes. For n = 32 that is 2^-19 of it, and fp16 costs about 2^-14.
// A longer sum is exact, and may be off by half the step between its values.
static struct spec_answer oracle(const struct spec_call *call, const struct spec_case *shape,
                                 size_t index) {
    (void)index;
    const size_t n = shape->size[0];
    double sum = 0, magnitude = 0;
    for (size_t i = 0; i < n; i++) {
        const double value = spec_read(call, ARG_IN, i);
        sum += value;
        magnitude += fabs(value);
    }
    const double bound = n <= SHORT_SUM ? (double)n * 0x1p-24 * magnitude : 0x1p-14;
    return (struct spec_answer){sum, shape->tests_precision ? bound : 0};
}

const struct spec_task lab_tasks[] = {
    {
        .name = "sum",
        .prototype = "void sum(float *out, const float *in, size_t n)",
        .dimensions = {{.tile = 16384, .most = 1 << 28}},
        .shape_groups = {"whole blocks", "partial blocks", "tiny"},
        .checked = checked,
        .counted = {"counted", .size = {1 << 22}},
        .timed = timed,
        .describe = describe,
        .oracle = oracle,
    },
    {0},
};
