// Lab 04: y[i] is x[i] put `steps` times through v = fma(v, v, c), in three precisions.
//
// With c near -1.9 the recurrence stays between -2 and 2 and is chaotic: an error in the last bit
// grows until no digit is right. Results are compared bit for bit, so no step can be left out.
#include <math.h>

#include "grader/grading/spec.h"

enum { N, STEPS };                              // a case's sizes
enum { ARG_Y, ARG_X, ARG_C, ARG_STEPS, ARG_N }; // the functions' arguments

static const int significand_bits[PRECISION_COUNT] = {
    [PRECISION_FP16] = 11, [PRECISION_FP32] = 24, [PRECISION_FP64] = 30, // all that spec_reals has
};

#define DIMENSIONS                                                                                 \
    {                                                                                              \
        [N] = {.tile = 2048, .most = 1 << 25}, [STEPS] = {                                         \
            .tile = 32,                                                                            \
            .most = 4096,                                                                          \
            .counts_iterations = true                                                              \
        }                                                                                          \
    }

static const struct spec_case checked[] = {
    {"partial tiles", .size = {300007, 2}}, // more elements than an H100 holds threads
    {"tiny", .size = {31, 1009}},
    {0},
};

// The first of each takes 2 ms on an H100. The last is for a GTX 1650, whose fp64 rate is 1/32.
static const struct spec_case timed_fp32[] = {
    {"timed", .size = {1 << 24, 4096}},
    {"timed", .size = {1 << 22, 4096}},
    {0},
};
static const struct spec_case timed_fp64[] = {
    {"timed", .size = {1 << 23, 4096}},
    {"timed", .size = {1 << 22, 1024}},
    {"timed", .size = {1 << 20, 512}},
    {0},
};
static const struct spec_case timed_fp16[] = {
    {"timed", .size = {1 << 25, 4096}},
    {"timed", .size = {1 << 23, 4096}},
    {0},
};

static double rounded(double value, enum precision precision) {
    double element = 0;
    number_store(&element, 0, precision, value);
    return number_load(&element, 0, precision);
}

static struct spec_call describe(const struct spec_case *shape, enum precision precision) {
    const size_t n = shape->size[N];
    const size_t steps = shape->size[STEPS];
    const double c = rounded(-1.9 + (double)((n + steps) % 5) / 1024, precision);
    const enum precision c_precision = precision == PRECISION_FP16 ? PRECISION_FP32 : precision;
    return (struct spec_call){
        .arguments =
            {
                [ARG_Y] = spec_output("y", precision, 1, n),
                [ARG_X] = spec_input("x", precision, 1, n, spec_reals(significand_bits[precision])),
                [ARG_C] = spec_real("c", c_precision, c),
                [ARG_STEPS] = spec_int("steps", steps),
                [ARG_N] = spec_size("n", n),
            },
        .flops = 2.0 * (double)n * (double)steps,
        .bytes = 2.0 * (double)(n * precision_bytes(precision)),
    };
}

static struct spec_call describe_fp32(const struct spec_case *shape) {
    return describe(shape, PRECISION_FP32);
}

static struct spec_call describe_fp64(const struct spec_case *shape) {
    return describe(shape, PRECISION_FP64);
}

static struct spec_call describe_fp16(const struct spec_case *shape) {
    return describe(shape, PRECISION_FP16);
}

// v * v + c, rounded once. For fp16 the exact value is a multiple of 2^-48 below 4, which a double
// holds.
static double step_once(double v, double c, enum precision precision) {
    if (precision == PRECISION_FP32)
        return fmaf((float)v, (float)v, (float)c);
    if (precision == PRECISION_FP64)
        return fma(v, v, c);
    return half_to_double(half_from_double(v * v + c));
}

static struct spec_answer oracle(const struct spec_call *call, const struct spec_case *shape,
                                 size_t index) {
    double v = spec_read(call, ARG_X, index);
    for (size_t step = 0; step < shape->size[STEPS]; step++)
        v = step_once(v, call->arguments[ARG_C].value, call->arguments[ARG_Y].precision);
    return (struct spec_answer){.value = v};
}

// Each counted case has enough elements to give 188 SMs 512 chains each. Where instructions are
// counted, it has enough steps for the loop to outweigh the loads and stores around it.
const struct spec_task lab_tasks[] = {
    {
        .name = "fma_fp32",
        .prototype = "void fma_fp32(float *y, const float *x, float c, int steps, size_t n)",
        .dimensions = DIMENSIONS,
        .checked = checked,
        .counted = {"counted", .size = {1 << 17, 256}},
        .timed = timed_fp32,
        .describe = describe_fp32,
        .oracle = oracle,
    },
    {
        .name = "fma_fp64",
        .prototype = "void fma_fp64(double *y, const double *x, double c, int steps, size_t n)",
        .dimensions = DIMENSIONS,
        .checked = checked,
        .counted = {"counted", .size = {1 << 17, 32}},
        .timed = timed_fp64,
        .describe = describe_fp64,
        .oracle = oracle,
    },
    {
        .name = "fma_fp16",
        .prototype = "#include <cuda_fp16.h>\n"
                     "void fma_fp16(__half *y, const __half *x, float c, int steps, size_t n)",
        .dimensions = DIMENSIONS,
        .checked = checked,
        .counted = {"counted", .size = {1 << 18, 256}},
        .timed = timed_fp16,
        .describe = describe_fp16,
        .oracle = oracle,
    },
    {0},
};
