// Lab 09: sums over a sliding window, and a pipeline of three steps. Both are graded on results a
// second, so `flops` is only the least that any method needs, for the roof.
#include <float.h>
#include <math.h>

#include "grader/grading/spec.h"

enum { N, W };                                 // a case's sizes
enum { ARG_OUT, ARG_IN, ARG_W, ARG_WINDOW_N }; // the arguments of window_sum
enum { ARG_A = 1, ARG_B, ARG_MOTION_N };       // and of motion

static const struct spec_case checked_windows[] = {
    {"one block", .size = {128, 4}},
    {"one block", .size = {256, 32}},
    {"many blocks", .size = {16384, 256}},
    {"many blocks", .size = {4095, 255}},
    {"many blocks", .size = {4097, 256}},
    {"many blocks", .size = {12289, 37}},
    {"many blocks", .size = {300007, 2}}, // more results than an H100 holds threads
    {"tiny", .size = {1, 1}},
    {"tiny", .size = {1, 256}},
    {"tiny", .size = {33, 1}},
    {"precision", .size = {6, 3}, .tests_precision = true},
    {0},
};

// 512 MiB and 256 MiB in all, against 50 MiB of L2 on an H100.
static const struct spec_case timed_windows[] = {
    {"timed", .size = {1 << 26, 256}},
    {"timed", .size = {1 << 25, 256}},
    {0},
};

// Integers add up exactly while every partial sum is within 2^24. With random signs, even a prefix
// sum of all 2^26 values has a standard deviation of 480,000, so 2^24 is 35 of those away.
static struct spec_call describe_windows(const struct spec_case *shape) {
    const size_t n = shape->size[N], w = shape->size[W];
    const struct random_stream values =
        shape->tests_precision ? spec_reals(FLT_MANT_DIG) : spec_integers(100);
    return (struct spec_call){
        .arguments =
            {
                [ARG_OUT] = spec_output("out", PRECISION_FP32, 1, n),
                [ARG_IN] = spec_input("in", PRECISION_FP32, 1, n + w - 1, values),
                [ARG_W] = spec_int("w", w),
                [ARG_WINDOW_N] = spec_size("n", n),
            },
        .flops = (double)n,
        .bytes = sizeof(float) * (double)(2 * n + w - 1),
    };
}

// A fast method lets values from outside the window into its sums, so the bound is on the whole
// input: two prefix sums or a running one, with two roundings of u = 2^-24 for each value in each.
static struct spec_answer window_oracle(const struct spec_call *call, const struct spec_case *shape,
                                        size_t index) {
    const size_t length = shape->size[N] + shape->size[W] - 1;
    double sum = 0, magnitude = 0;
    for (size_t j = 0; j < shape->size[W]; j++)
        sum += spec_read(call, ARG_IN, index + j);
    for (size_t i = 0; shape->tests_precision && i < length; i++)
        magnitude += fabs(spec_read(call, ARG_IN, i));
    return (struct spec_answer){sum, 4 * (double)length * 0x1p-24 * magnitude};
}

static const struct spec_case checked_motion[] = {
    {"one block", .size = {30}},
    {"one block", .size = {62}},
    {"many blocks", .size = {4096}},
    {"many blocks", .size = {1023}},
    {"many blocks", .size = {1025}},
    {"many blocks", .size = {300007}},
    {"tiny", .size = {1}},
    {"tiny", .size = {2}},
    {"precision", .size = {61}, .tests_precision = true},
    {0},
};

static const struct spec_case timed_motion[] = {
    {"timed", .size = {1 << 26}},
    {"timed", .size = {1 << 25}},
    {0},
};

// With integers up to 250 a smoothed value is at most 2,000 quarters, whose square is below 2^24.
static struct spec_call describe_motion(const struct spec_case *shape) {
    const size_t n = shape->size[N];
    const struct random_stream values =
        shape->tests_precision ? spec_reals(FLT_MANT_DIG) : spec_integers(250);
    return (struct spec_call){
        .arguments =
            {
                [ARG_OUT] = spec_output("out", PRECISION_FP32, 1, n),
                [ARG_A] = spec_input("a", PRECISION_FP32, 1, n + 2, values),
                [ARG_B] = spec_input("b", PRECISION_FP32, 1, n + 2, values),
                [ARG_MOTION_N] = spec_size("n", n),
            },
        .flops = 5.0 * (double)n,
        .bytes = sizeof(float) * (double)(3 * n + 4),
    };
}

// The weights are powers of two, so the smoothed value is a sum of six exact terms. In any order it
// is off by at most 5 u times their magnitudes, and its square by 11 u times the square of those.
static struct spec_answer motion_oracle(const struct spec_call *call, const struct spec_case *shape,
                                        size_t index) {
    static const double weights[] = {0.25, 0.5, 0.25};
    double smoothed = 0, magnitude = 0;
    for (size_t j = 0; j < 3; j++) {
        const double a = spec_read(call, ARG_A, index + j), b = spec_read(call, ARG_B, index + j);
        smoothed += weights[j] * (a - b);
        magnitude += weights[j] * (fabs(a) + fabs(b));
    }
    return (struct spec_answer){smoothed * smoothed,
                                shape->tests_precision ? 12 * 0x1p-24 * magnitude * magnitude : 0};
}

const struct spec_task lab_tasks[] = {
    {
        .name = "window_sum",
        .prototype = "void window_sum(float *out, const float *in, int w, size_t n)",
        .checked = checked_windows,
        .counted = {"counted", .size = {1 << 17, 256}},
        .timed = timed_windows,
        .describe = describe_windows,
        .oracle = window_oracle,
    },
    {
        .name = "motion",
        .prototype = "void motion(float *out, const float *a, const float *b, size_t n)",
        .checked = checked_motion,
        .counted = {"counted", .size = {1 << 18}},
        .timed = timed_motion,
        .describe = describe_motion,
        .oracle = motion_oracle,
    },
    {0},
};
