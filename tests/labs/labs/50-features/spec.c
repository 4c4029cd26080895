// Two tasks for the tests. `tally` has integer formats, a generator, a buffer that is changed in
// place and an array oracle. `waves` has two outputs, and a tolerance at the timed size.
#include <math.h>

#include "grader/grading/spec.h"

enum { ARG_COUNTS, ARG_WORDS, ARG_BYTES, ARG_TALLY_N };
enum { ARG_SINES, ARG_COSINES, ARG_X, ARG_WAVES_N };
enum { BINS = 256 };

static const struct spec_case timed[] = {{"timed", .size = {20000}}, {0}};

// Returns a byte that is 255 in half of the elements.
static double skewed_byte(const struct spec_argument *input, size_t index) {
    const uint64_t bits = random_bits(input->values.key, index);
    return bits >> 63 ? 255 : (double)(bits % BINS);
}

static struct spec_call describe_tally(const struct spec_case *shape) {
    const size_t n = shape->size[0];
    struct spec_call call = {.bytes = 9.0 * (double)n};
    call.arguments[ARG_COUNTS] = spec_output("counts", PRECISION_UINT64, 1, BINS);
    call.arguments[ARG_WORDS] =
        spec_in_place(spec_input("words", PRECISION_UINT32, 1, n, spec_unsigned(UINT32_MAX)));
    call.arguments[ARG_BYTES] = spec_generated("bytes", PRECISION_UINT8, 1, n, skewed_byte);
    call.arguments[ARG_TALLY_N] = spec_size("n", n);
    return call;
}

// Each bin is the sum of the words whose byte it is, and each word is halved.
static void tally_oracle(struct spec_answer *answers, const struct spec_call *call,
                         const struct spec_case *shape) {
    for (size_t i = 0; i < shape->size[0]; i++) {
        const double word = spec_read(call, ARG_WORDS, i);
        if (call->output == ARG_COUNTS)
            answers[(size_t)spec_read(call, ARG_BYTES, i)].value += word;
        else
            answers[i].value = floor(word / 2);
    }
}

static struct spec_call describe_waves(const struct spec_case *shape) {
    const size_t n = shape->size[0];
    struct spec_call call = {.bytes = 12.0 * (double)n};
    call.arguments[ARG_SINES] = spec_output("sines", PRECISION_FP32, 1, n);
    call.arguments[ARG_COSINES] = spec_output("cosines", PRECISION_FP32, 1, n);
    call.arguments[ARG_X] = spec_input("x", PRECISION_FP32, 1, n, spec_reals(24));
    call.arguments[ARG_WAVES_N] = spec_size("n", n);
    return call;
}

static struct spec_answer waves_oracle(const struct spec_call *call, const struct spec_case *shape,
                                       size_t index) {
    (void)shape;
    const double x = spec_read(call, ARG_X, index);
    return (struct spec_answer){call->output == ARG_SINES ? sin(x) : cos(x), 2e-6};
}

const struct spec_task lab_tasks[] = {
    {
        .name = "tally",
        .prototype =
            "#include <stdint.h>\n"
            "void tally(uint64_t *counts, uint32_t *words, const uint8_t *bytes, size_t n)",
        .dimensions = {{.tile = 256, .most = 1 << 20}},
        .counted = {"counted", .size = {4096}},
        .timed = timed,
        .describe = describe_tally,
        .array_oracle = tally_oracle,
    },
    {
        .name = "waves",
        .prototype = "void waves(float *sines, float *cosines, const float *x, size_t n)",
        .dimensions = {{.tile = 256, .most = 1 << 26}},
        .counted = {"counted", .size = {4096}},
        .timed = timed,
        .timed_tolerance = {.absolute = 4e-6},
        .describe = describe_waves,
        .oracle = waves_oracle,
    },
    {0},
};
