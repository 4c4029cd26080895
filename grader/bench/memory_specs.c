// Specifies the memory-bound kernels: triad, sum and transpose.
#include "grader/bench/specs.h"

#include <float.h>
#include <math.h>

static const double unit_roundoff = 0x1p-24;

static struct spec_argument input(const char *name, size_t rows, size_t cols,
                                  const struct spec_case *shape, uint32_t limit) {
    return spec_input(name, PRECISION_FP32, rows, cols,
                      shape->tests_precision ? spec_reals(FLT_MANT_DIG) : spec_integers(limit));
}

// The triad

static const double triad_scale = 3;

static struct spec_call describe_triad(const struct spec_case *shape) {
    const size_t n = shape->size[0];
    return (struct spec_call){
        {spec_output("a", PRECISION_FP32, 1, n), input("b", 1, n, shape, 1 << 20),
         input("c", 1, n, shape, 1 << 20), spec_real("s", PRECISION_FP32, triad_scale),
         spec_size("n", n)},
        .flops = 2.0 * (double)n,
        .bytes = 12.0 * (double)n,
    };
}

// Returns one element of the triad. The tolerance allows two roundings; a fused FMA has only one.
static struct spec_answer triad_oracle(const struct spec_call *call, const struct spec_case *shape,
                                       size_t index) {
    const double b = spec_read(call, BUFFER_FIRST, index);
    const double product = triad_scale * spec_read(call, BUFFER_SECOND, index);
    const double bound = rounding_bound(2, unit_roundoff) * (fabs(b) + fabs(product));
    return (struct spec_answer){b + product, shape->tests_precision ? bound : 0};
}

const struct spec_task triad_spec = {
    .name = "triad",
    .prototype = "void triad(float *a, const float *b, const float *c, float s, size_t n)",
    .checked =
        (const struct spec_case[]){
            {"whole tiles", .size = {12288}},
            {"partial tiles", .size = {3071}},
            {"partial tiles", .size = {3073}},
            {"partial tiles", .size = {30002}},
            {"tiny", .size = {1}},
            {"tiny", .size = {4}},
            {"tiny", .size = {7}},
            {"precision", .size = {4099}, .tests_precision = true},
            {0},
        },
    .describe = describe_triad,
    .oracle = triad_oracle,
};

// The sum

// Describes a call of the sum. The inputs have random signs, so even with 2^28 of them no partial
// sum comes near 2^24.
static struct spec_call describe_sum(const struct spec_case *shape) {
    const size_t n = shape->size[0];
    return (struct spec_call){
        {spec_output("out", PRECISION_FP32, 1, 1), input("in", 1, n, shape, 15), spec_size("n", n)},
        .flops = (double)n,
        .bytes = 4.0 * (double)n,
    };
}

// Returns the sum, with a tolerance for a tree in which no element passes through more than 64
// additions. A bound for any order of additions would let any answer pass at the timed size. Longer
// chains, such as CUB's, stay far within the tolerance, since errors of random sign mostly cancel.
static struct spec_answer sum_oracle(const struct spec_call *call, const struct spec_case *shape,
                                     size_t index) {
    (void)index;
    double sum = 0, magnitude = 0;
    for (size_t i = 0; i < shape->size[0]; i++) {
        const double value = spec_read(call, BUFFER_FIRST, i);
        sum += value;
        magnitude += fabs(value);
    }
    const double bound = rounding_bound(64, unit_roundoff) * magnitude;
    return (struct spec_answer){sum, shape->tests_precision ? bound : 0};
}

const struct spec_task sum_spec = {
    .name = "sum",
    .prototype = "void sum(float *out, const float *in, size_t n)",
    .checked =
        (const struct spec_case[]){
            {"whole tiles", .size = {65536}},
            {"whole tiles", .size = {16384}},
            {"partial tiles", .size = {16383}},
            {"partial tiles", .size = {16385}},
            {"partial tiles", .size = {600011}},
            {"tiny", .size = {1}},
            {"tiny", .size = {33}},
            {"precision", .size = {251}, .tests_precision = true},
            {0},
        },
    .describe = describe_sum,
    .oracle = sum_oracle,
};

// The transpose

static struct spec_call describe_transpose(const struct spec_case *shape) {
    const size_t rows = shape->size[SIZE_ROWS], cols = shape->size[SIZE_COLS];
    return (struct spec_call){
        {spec_output("out", PRECISION_FP32, cols, rows), input("in", rows, cols, shape, 1 << 20),
         spec_int("rows", rows), spec_int("cols", cols)},
        .bytes = 8.0 * (double)(rows * cols),
    };
}

static struct spec_answer transpose_oracle(const struct spec_call *call,
                                           const struct spec_case *shape, size_t index) {
    const size_t rows = shape->size[SIZE_ROWS], cols = shape->size[SIZE_COLS];
    return (struct spec_answer){spec_read(call, BUFFER_FIRST, index % rows * cols + index / rows),
                                .tolerance = 0};
}

const struct spec_task transpose_spec = {
    .name = "transpose",
    .prototype = "void transpose(float *out, const float *in, int rows, int cols)",
    .checked =
        (const struct spec_case[]){
            {"whole tiles", .size = {128, 256}},
            {"partial tiles", .size = {68, 132}},
            {"partial tiles", .size = {63, 65}},
            {"partial tiles", .size = {130, 60}},
            {"partial tiles", .size = {60, 131}},
            {"tiny", .size = {1, 1}},
            {"tiny", .size = {1, 70}},
            {"tiny", .size = {70, 1}},
            {"tiny", .size = {4, 4}},
            {"precision", .size = {64, 64}, .tests_precision = true},
            {0},
        },
    .describe = describe_transpose,
    .oracle = transpose_oracle,
};
