// Specifies the matrix products. In fp32, c (m x n) = a (m x k) * b (k x n). In fp16 and bf16, b is
// n x k and is transposed, and the sums are kept in fp32 and rounded once.
//
// The simulated card has two SMs, so these small cases reach each size of tile, and give a
// persistent block several tiles.
#include "grader/bench/specs.h"

#include <math.h>

static const struct format {
    int significand_bits;
    double least_value;
    // The relative error of one addition. Tensor cores truncate, where the FMA units round.
    double addition_error;
    // The largest whole numbers in a and in b. The signs are random, so no partial sum comes near
    // 2^24. In fp32, a's values have too many bits for TF32, so an exact result also shows that
    // TF32 was not used.
    uint32_t limits[2];
} formats[] = {
    [PRECISION_FP32] = {24, 0x1p-149, 0x1p-24, {4095, 2}},
    [PRECISION_FP16] = {11, 0x1p-24, 0x1p-23, {3, 3}},
    [PRECISION_BF16] = {8, 0x1p-133, 0x1p-23, {2, 2}},
};

static struct spec_argument factor(const struct spec_case *shape, int which, size_t rows,
                                   size_t cols) {
    const enum precision precision = shape->size[SIZE_PRECISION];
    const struct format *format = &formats[precision];
    return spec_input(which == 0 ? "a" : "b", precision, rows, cols,
                      shape->tests_precision ? spec_reals(format->significand_bits)
                                             : spec_integers(format->limits[which]));
}

static struct spec_call describe_product(const struct spec_case *shape, size_t b_rows,
                                         size_t b_cols) {
    const size_t m = shape->size[SIZE_M], n = shape->size[SIZE_N], k = shape->size[SIZE_K];
    const enum precision precision = shape->size[SIZE_PRECISION];
    return (struct spec_call){
        {spec_output("c", precision, m, n), factor(shape, 0, m, k),
         factor(shape, 1, b_rows, b_cols), spec_int("m", m), spec_int("n", n), spec_int("k", k)},
        .flops = 2.0 * (double)(m * n * k),
        .bytes = (double)((m * k + k * n + m * n) * precision_bytes(precision)),
    };
}

static struct spec_call describe_sgemm(const struct spec_case *shape) {
    return describe_product(shape, shape->size[SIZE_K], shape->size[SIZE_N]);
}

static struct spec_call describe_halves(const struct spec_case *shape) {
    enum { AFTER_SIZES = 6 };
    struct spec_call call = describe_product(shape, shape->size[SIZE_N], shape->size[SIZE_K]);
    call.arguments[AFTER_SIZES] = spec_int("bf16", shape->size[SIZE_PRECISION] == PRECISION_BF16);
    return call;
}

static double rounded(double value, enum precision precision) {
    uint64_t bits = 0;
    number_store(&bits, 0, precision, value);
    return number_load(&bits, 0, precision);
}

// Returns one element of c, with its tolerance. In any order of summing, a product passes through
// at most k additions. The sum is then rounded to c's format.
static struct spec_answer oracle(const struct spec_call *call, const struct spec_case *shape,
                                 size_t index) {
    const size_t n = shape->size[SIZE_N], k = shape->size[SIZE_K];
    const size_t row = index / n, col = index % n;
    const enum precision precision = shape->size[SIZE_PRECISION];
    double sum = 0, magnitude = 0;
    for (size_t i = 0; i < k; i++) {
        const size_t in_b = precision == PRECISION_FP32 ? i * n + col : col * k + i;
        const double product =
            spec_read(call, BUFFER_FIRST, row * k + i) * spec_read(call, BUFFER_SECOND, in_b);
        sum += product;
        magnitude += fabs(product);
    }
    if (!shape->tests_precision)
        return (struct spec_answer){rounded(sum, precision), 0};
    const struct format *format = &formats[precision];
    const double adding = rounding_bound((double)k, format->addition_error) * magnitude;
    const double storing = ldexp(fabs(sum) + adding, -format->significand_bits);
    return (struct spec_answer){sum, adding + fmax(storing, format->least_value)};
}

const struct spec_task sgemm_spec = {
    .name = "sgemm",
    .prototype = "void sgemm(float *c, const float *a, const float *b, int m, int n, int k)",
    .checked =
        (const struct spec_case[]){
            {"whole tiles", .size = {256, 256, 80, PRECISION_FP32}},
            {"whole tiles", .size = {128, 64, 128, PRECISION_FP32}},
            {"partial tiles", .size = {251, 253, 67, PRECISION_FP32}},
            {"partial tiles", .size = {130, 244, 36, PRECISION_FP32}},
            {"partial tiles", .size = {127, 65, 97, PRECISION_FP32}},
            {"partial tiles", .size = {129, 60, 20, PRECISION_FP32}},
            {"partial tiles", .size = {1157, 70, 3, PRECISION_FP32}},
            {"tiny", .size = {1, 1, 1, PRECISION_FP32}},
            {"tiny", .size = {2, 3, 70, PRECISION_FP32}},
            {"precision", .size = {64, 64, 32, PRECISION_FP32}, .tests_precision = true},
            {0},
        },
    .describe = describe_sgemm,
    .oracle = oracle,
};

// Wraps a file's fp16 and bf16 functions in one function, so that the file is compiled only once.
#define EITHER_HALF(name)                                                                          \
    "#include <cuda_bf16.h>\n"                                                                     \
    "#include <cuda_fp16.h>\n"                                                                     \
    "extern \"C\" void " name "_fp16(half *, const half *, const half *, int, int, int);\n"        \
    "extern \"C\" void " name "_bf16(nv_bfloat16 *, const nv_bfloat16 *, const nv_bfloat16 *,\n"   \
    "                                int, int, int);\n"                                            \
    "extern \"C\" void either_half(void *c, void *a, void *b, int m, int n, int k, int bf16) {\n"  \
    "    if (bf16)\n"                                                                              \
    "        " name "_bf16((nv_bfloat16 *)c, (nv_bfloat16 *)a, (nv_bfloat16 *)b, m, n, k);\n"      \
    "    else\n"                                                                                   \
    "        " name "_fp16((half *)c, (half *)a, (half *)b, m, n, k);\n"                           \
    "}\n"                                                                                          \
    "void either_half(void *c, void *a, void *b, int m, int n, int k, int bf16)"

const struct spec_task gemm_mma_spec = {
    .name = "either_half",
    .prototype = EITHER_HALF("gemm_mma"),
    .checked =
        (const struct spec_case[]){
            {"whole tiles", .size = {128, 256, 256, PRECISION_BF16}},
            {"whole tiles", .size = {128, 64, 384, PRECISION_FP16}},
            {"partial tiles", .size = {251, 248, 72, PRECISION_FP16}},
            {"partial tiles", .size = {127, 72, 200, PRECISION_BF16}},
            {"partial tiles", .size = {1157, 72, 8, PRECISION_BF16}},
            {"tiny", .size = {1, 8, 8, PRECISION_BF16}},
            {"tiny", .size = {3, 16, 136, PRECISION_FP16}},
            {"precision", .size = {64, 64, 64, PRECISION_BF16}, .tests_precision = true},
            {"precision", .size = {64, 64, 64, PRECISION_FP16}, .tests_precision = true},
            {0},
        },
    .describe = describe_halves,
    .oracle = oracle,
};

// These cases keep c narrow. A wider c would use thread block clusters, which only a GPU runs; the
// timed shapes check that path.
const struct spec_task gemm_wgmma_spec = {
    .name = "either_half",
    .prototype = EITHER_HALF("gemm_wgmma"),
    .checked =
        (const struct spec_case[]){
            {"whole tiles", .size = {256, 128, 320, PRECISION_BF16}},
            {"whole tiles", .size = {64, 512, 64, PRECISION_FP16}},
            {"partial tiles", .size = {321, 120, 200, PRECISION_FP16}},
            {"partial tiles", .size = {63, 392, 72, PRECISION_BF16}},
            {"tiny", .size = {1, 8, 8, PRECISION_BF16}},
            {"tiny", .size = {3, 16, 712, PRECISION_FP16}},
            {"precision", .size = {64, 64, 64, PRECISION_BF16}, .tests_precision = true},
            {"precision", .size = {64, 64, 64, PRECISION_FP16}, .tests_precision = true},
            {0},
        },
    .describe = describe_halves,
    .oracle = oracle,
};
