// Lab 05: the triad, a = b + s * c.
#include <float.h>
#include <math.h>
#include <string.h>

#include "grader/grading/spec.h"

enum { ARG_A, ARG_B, ARG_C, ARG_S, ARG_N };

static const struct spec_case checked[] = {
    {"partial tiles", .size = {1200007}}, // more float4s than an H100 holds threads
    {0},
};

// 3 GiB, 768 MiB and 384 MiB of arrays, against 50 MiB of L2 on an H100.
static const struct spec_case timed[] = {
    {"timed", .size = {1 << 28}},
    {"timed", .size = {1 << 26}},
    {"timed", .size = {1 << 25}},
    {0},
};

// Small integers are exact in any precision, so a wrong one is a wrong index. The timed ones are
// too wide for fp16 or TF32, and with s up to 8 their results stay below 2^24.
static struct random_stream input_values(const struct spec_case *shape) {
    if (shape->tests_precision)
        return spec_reals(FLT_MANT_DIG);
    return spec_integers(strcmp(shape->group, "timed") == 0 ? 1 << 20 : 200);
}

static struct spec_call describe(const struct spec_case *shape) {
    const size_t n = shape->size[0];
    const double s = shape->tests_precision ? 0.7F : (double)(2 + n % 7);
    return (struct spec_call){
        .arguments =
            {
                [ARG_A] = spec_output("a", PRECISION_FP32, 1, n),
                [ARG_B] = spec_input("b", PRECISION_FP32, 1, n, input_values(shape)),
                [ARG_C] = spec_input("c", PRECISION_FP32, 1, n, input_values(shape)),
                [ARG_S] = spec_real("s", PRECISION_FP32, s),
                [ARG_N] = spec_size("n", n),
            },
        .flops = 2.0 * (double)n,
        .bytes = 3.0 * sizeof(float) * (double)n,
    };
}

// Unfused, there are two roundings, each of at most u = 2^-24 times |b| + |s * c|. A third u covers
// their product. fp16 and TF32 round at 2^-11.
static struct spec_answer oracle(const struct spec_call *call, const struct spec_case *shape,
                                 size_t index) {
    const double b = spec_read(call, ARG_B, index);
    const double product = call->arguments[ARG_S].value * spec_read(call, ARG_C, index);
    const double bound = 3 * 0x1p-24 * (fabs(b) + fabs(product));
    return (struct spec_answer){b + product, shape->tests_precision ? bound : 0};
}

const struct spec_task lab_tasks[] = {
    {
        .name = "triad",
        .prototype = "void triad(float *a, const float *b, const float *c, float s, size_t n)",
        .dimensions = {{.tile = 8192, .most = 1 << 28}},
        .checked = checked,
        .counted = {"counted", .size = {1 << 20}},
        .timed = timed,
        .describe = describe,
        .oracle = oracle,
    },
    {0},
};
