// Lab 06: out (cols x rows) is the transpose of in (rows x cols).
#include "grader/grading/spec.h"

enum { ROWS, COLS };                          // a case's sizes
enum { ARG_OUT, ARG_IN, ARG_ROWS, ARG_COLS }; // the function's arguments

static const struct spec_case checked[] = {
    {"partial tiles", .size = {1031, 1153}}, // more 32 x 32 tiles than an H100 holds blocks of 256
    {0},
};

// 2 GiB, 512 MiB and 256 MiB of matrices, against 50 MiB of L2 on an H100.
static const struct spec_case timed[] = {
    {"timed", .size = {16384, 16384}},
    {"timed", .size = {8192, 8192}},
    {"timed", .size = {4096, 8192}},
    {0},
};

static struct spec_call describe(const struct spec_case *shape) {
    const size_t rows = shape->size[ROWS];
    const size_t cols = shape->size[COLS];
    // As wide as fp32 holds: a misplaced element all but never equals the right one.
    const struct random_stream values = spec_reals(24);
    return (struct spec_call){
        .arguments =
            {
                [ARG_OUT] = spec_output("out", PRECISION_FP32, shape->size[COLS], rows),
                [ARG_IN] = spec_input("in", PRECISION_FP32, rows, cols, values),
                [ARG_ROWS] = spec_int("rows", rows),
                [ARG_COLS] = spec_int("cols", cols),
            },
        .bytes = 2.0 * sizeof(float) * (double)(rows * cols),
    };
}

static struct spec_answer oracle(const struct spec_call *call, const struct spec_case *shape,
                                 size_t index) {
    const size_t col = index / shape->size[ROWS];
    const size_t row = index % shape->size[ROWS];
    return (struct spec_answer){.value = spec_read(call, ARG_IN, row * shape->size[COLS] + col)};
}

const struct spec_task lab_tasks[] = {
    {
        .name = "transpose",
        .prototype = "void transpose(float *out, const float *in, int rows, int cols)",
        .dimensions =
            {[ROWS] = {.tile = 128, .most = 16384}, [COLS] = {.tile = 128, .most = 16384}},
        .checked = checked,
        .counted = {"counted", .size = {512, 512}},
        .timed = timed,
        .describe = describe,
        .oracle = oracle,
    },
    {0},
};
