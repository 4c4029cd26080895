// Lab 02: a first kernel, and a timer for a matrix product.
#include "grader/grading/spec.h"

enum { ROWS, COLS };                                // a table's sizes
enum { ARG_OUT, ARG_U, ARG_V, ARG_ROWS, ARG_COLS }; // the arguments of outer_product
enum { ARG_C, ARG_A, ARG_B, ARG_N };                // and of benchmark

static const struct spec_case checked_tables[] = {
    {"one tile", .size = {16, 16}},
    {"one tile", .size = {8, 8}},
    {"large", .size = {3, 1500}}, // a row that no block can hold
    {"large", .size = {1500, 3}},
    {"large", .size = {528, 544}}, // more tiles than a block can have threads
    {0},
};

// It is not timed, so this is only sampled, and used by `peaklab run`.
static const struct spec_case large_table[] = {{"timed", .size = {4096, 4096}}, {0}};

// Products of numbers with 12 bits are exact.
static struct spec_call describe_table(const struct spec_case *shape) {
    const size_t rows = shape->size[ROWS], cols = shape->size[COLS];
    return (struct spec_call){
        .arguments =
            {
                [ARG_OUT] = spec_output("out", PRECISION_FP32, rows, cols),
                [ARG_U] = spec_input("u", PRECISION_FP32, 1, rows, spec_reals(12)),
                [ARG_V] = spec_input("v", PRECISION_FP32, 1, cols, spec_reals(12)),
                [ARG_ROWS] = spec_int("rows", rows),
                [ARG_COLS] = spec_int("cols", cols),
            },
        .flops = (double)(rows * cols),
        .bytes = sizeof(float) * (double)(rows * cols + rows + cols),
    };
}

static struct spec_answer table_oracle(const struct spec_call *call, const struct spec_case *shape,
                                       size_t index) {
    const size_t row = index / shape->size[COLS], col = index % shape->size[COLS];
    return (struct spec_answer){.value = spec_read(call, ARG_U, row) * spec_read(call, ARG_V, col)};
}

// The timer is judged on the first, which is whole tiles so that the starter's kernel runs.
static const struct spec_case checked_products[] = {
    {"whole tiles", .size = {32}},
    {"partial tiles", .size = {37}},
    {0},
};

// Each has about half the work of the one before. The first takes 9 ms on an H100.
static const struct spec_case timed_products[] = {
    {"timed", .size = {3000}}, {"timed", .size = {2400}}, {"timed", .size = {1900}},
    {"timed", .size = {1500}}, {"timed", .size = {1200}}, {0},
};

// With numbers of 6 bits, a sum of 3,000 products is exact.
static struct spec_call describe_product(const struct spec_case *shape) {
    const size_t n = shape->size[0];
    return (struct spec_call){
        .arguments =
            {
                [ARG_C] = spec_output("c", PRECISION_FP32, n, n),
                [ARG_A] = spec_input("a", PRECISION_FP32, n, n, spec_reals(6)),
                [ARG_B] = spec_input("b", PRECISION_FP32, n, n, spec_reals(6)),
                [ARG_N] = spec_int("n", n),
            },
        .flops = 2.0 * (double)(n * n * n),
        .bytes = 3.0 * sizeof(float) * (double)(n * n),
    };
}

static struct spec_answer product_oracle(const struct spec_call *call,
                                         const struct spec_case *shape, size_t index) {
    const size_t n = shape->size[0], row = index / n, col = index % n;
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += spec_read(call, ARG_A, row * n + i) * spec_read(call, ARG_B, i * n + col);
    return (struct spec_answer){.value = sum};
}

const struct spec_task lab_tasks[] = {
    {
        .name = "outer_product",
        .prototype =
            "void outer_product(float *out, const float *u, const float *v, int rows, int cols)",
        .dimensions = {[ROWS] = {.tile = 32, .most = 16384}, [COLS] = {.tile = 32, .most = 16384}},
        .shape_groups = {"whole tiles", "partial tiles", "partial tiles"},
        .checked = checked_tables,
        .counted = {"counted", .size = {64, 64}},
        .timed = large_table,
        .describe = describe_table,
        .oracle = table_oracle,
    },
    {
        .name = "benchmark",
        .prototype = "double benchmark(float *c, const float *a, const float *b, int n)",
        .checked = checked_products,
        .counted = {"large", .size = {1300}}, // 2 n^3 is past 2^32, and the tiles past 1,024
        .timed = timed_products,
        .describe = describe_product,
        .oracle = product_oracle,
    },
    {0},
};
