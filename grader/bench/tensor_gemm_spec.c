// The simulated card has few SMs, so the small cases below reach each size of tile, and give a
// persistent block several tiles.
#include "grader/bench/tensor_gemm_spec.h"

#include <math.h>

enum { ARG_C, ARG_A, ARG_B, ARG_M, ARG_N, ARG_K, ARG_IS_BF16 };

static const struct format {
    int significand_bits;
    double least_value;
    uint32_t limit; // of whole inputs; their signs are random, so every partial sum stays exact
    enum precision output;
    int sum_bits; // that a tensor core keeps
} formats[] = {
    [PRECISION_FP16] = {11, 0x1p-24, 3, PRECISION_FP16, 24},
    [PRECISION_BF16] = {8, 0x1p-133, 2, PRECISION_BF16, 24},
    [PRECISION_E4M3] = {4, 0x1p-9, 2, PRECISION_BF16, 14},
};

static struct spec_call describe(const struct spec_case *shape) {
    const size_t m = shape->size[SIZE_M], n = shape->size[SIZE_N], k = shape->size[SIZE_K];
    const enum precision precision = shape->size[SIZE_PRECISION];
    const struct format *format = &formats[precision];
    const struct random_stream values = shape->tests_precision
                                            ? spec_reals(format->significand_bits)
                                            : spec_integers(format->limit);
    struct spec_call call = {
        {spec_output("c", format->output, m, n), spec_input("a", precision, m, k, values),
         spec_input("b", precision, n, k, values), spec_int("m", m), spec_int("n", n),
         spec_int("k", k)},
        .flops = 2.0 * (double)(m * n * k),
        .bytes = (double)((m * k + k * n) * precision_bytes(precision) +
                          m * n * precision_bytes(format->output)),
    };
    if (precision != PRECISION_E4M3)
        call.arguments[ARG_IS_BF16] = spec_int("bf16", precision == PRECISION_BF16);
    return call;
}

static double rounded(double value, enum precision precision) {
    uint64_t bits = 0;
    number_store(&bits, 0, precision, value);
    return number_load(&bits, 0, precision);
}

// Returns the most that a tensor core's additions lose, where no partial sum exceeds `largest`. It
// may truncate each of the k additions. The products are multiples of one step, so it loses nothing
// while its sums have a bit for that step.
static double lost_in_adding(const struct format *format, size_t k, double largest) {
    const double step = ldexp(1, -2 * format->significand_bits);
    const double last_bit = ldexp(largest, 1 - format->sum_bits);
    return last_bit < 2 * step ? 0 : (double)k * last_bit;
}

// Returns one element of c, with its tolerance. A sum is rounded once, to c's format. In fp32, the
// products may be added in any order. In 14 bits, that would allow almost any result, so a partial
// sum must be of consecutive products.
static struct spec_answer oracle(const struct spec_call *call, const struct spec_case *shape,
                                 size_t index) {
    const size_t n = shape->size[SIZE_N], k = shape->size[SIZE_K];
    const size_t row = index / n, col = index % n;
    const enum precision precision = shape->size[SIZE_PRECISION];
    double sum = 0, magnitude = 0, highest = 0, lowest = 0;
    for (size_t i = 0; i < k; i++) {
        const double product =
            spec_read(call, ARG_A, row * k + i) * spec_read(call, ARG_B, col * k + i);
        sum += product;
        magnitude += fabs(product);
        highest = sum > highest ? sum : highest;
        lowest = sum < lowest ? sum : lowest;
    }
    const struct format *format = &formats[precision], *output = &formats[format->output];
    if (!shape->tests_precision)
        return (struct spec_answer){rounded(sum, format->output), 0};
    const double adding =
        lost_in_adding(format, k, precision == PRECISION_E4M3 ? highest - lowest : magnitude);
    const double storing = ldexp(fabs(sum) + adding, -output->significand_bits);
    return (struct spec_answer){sum, adding + fmax(storing, output->least_value)};
}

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
            {"whole tiles", .size = {256, 256, 128, PRECISION_BF16}},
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
    .describe = describe,
    .oracle = oracle,
};

// On four simulated SMs, these cases reach each width of tile, and each way to share or to split.
const struct spec_task gemm_wgmma_spec = {
    .name = "either_half",
    .prototype = EITHER_HALF("gemm_wgmma"),
    .checked =
        (const struct spec_case[]){
            {"whole tiles", .size = {256, 128, 320, PRECISION_BF16}},
            {"whole tiles", .size = {256, 512, 64, PRECISION_FP16}},
            {"partial tiles", .size = {127, 200, 200, PRECISION_BF16}},
            {"partial tiles", .size = {500, 56, 280, PRECISION_FP16}},
            {"partial tiles", .size = {130, 136, 200, PRECISION_BF16}},
            {"partial tiles", .size = {600, 104, 136, PRECISION_FP16}},
            {"partial tiles", .size = {321, 104, 136, PRECISION_BF16}},
            {"partial tiles", .size = {321, 264, 136, PRECISION_FP16}},
            {"partial tiles", .size = {250, 328, 200, PRECISION_BF16}},
            {"partial tiles", .size = {321, 200, 152, PRECISION_FP16}},
            {"partial tiles", .size = {250, 424, 136, PRECISION_BF16}},
            {"partial tiles", .size = {250, 456, 200, PRECISION_FP16}},
            {"partial tiles", .size = {130, 968, 200, PRECISION_BF16}},
            {"split k", .size = {125, 40, 1544, PRECISION_FP16}},
            {"split k", .size = {125, 136, 2056, PRECISION_BF16}},
            {"tiny", .size = {1, 8, 8, PRECISION_BF16}},
            {"tiny", .size = {3, 16, 712, PRECISION_FP16}},
            {"precision", .size = {64, 64, 64, PRECISION_BF16}, .tests_precision = true},
            {"precision", .size = {64, 64, 64, PRECISION_FP16}, .tests_precision = true},
            {0},
        },
    .describe = describe,
    .oracle = oracle,
};

// These cases are some of those of gemm_wgmma_spec. A step along k holds twice as many elements.
const struct spec_task gemm_fp8_spec = {
    .name = "gemm_wgmma_fp8",
    .prototype = "#include <cuda_bf16.h>\n"
                 "#include <cuda_fp8.h>\n"
                 "void gemm_wgmma_fp8(nv_bfloat16 *c, const __nv_fp8_e4m3 *a, "
                 "const __nv_fp8_e4m3 *b, int m, int n, int k)",
    .checked =
        (const struct spec_case[]){
            {"whole tiles", .size = {256, 128, 640, PRECISION_E4M3}},
            {"whole tiles", .size = {256, 512, 128, PRECISION_E4M3}},
            {"partial tiles", .size = {130, 136, 400, PRECISION_E4M3}},
            {"partial tiles", .size = {321, 264, 272, PRECISION_E4M3}},
            {"partial tiles", .size = {321, 200, 304, PRECISION_E4M3}},
            {"partial tiles", .size = {130, 968, 400, PRECISION_E4M3}},
            {"split k", .size = {125, 40, 3088, PRECISION_E4M3}},
            {"tiny", .size = {1, 8, 16, PRECISION_E4M3}},
            {"tiny", .size = {3, 16, 1424, PRECISION_E4M3}},
            {"precision", .size = {64, 64, 128, PRECISION_E4M3}, .tests_precision = true},
            {0},
        },
    .counted = {.size[SIZE_PRECISION] = PRECISION_E4M3}, // the entry point takes its arguments here
    .describe = describe,
    .oracle = oracle,
};
