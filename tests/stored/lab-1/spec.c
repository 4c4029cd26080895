// Lab 40-scale: out = s * in. docs/labs.md says how to choose cases, inputs and tolerances.
#include "grader/grading/spec.h"

enum { ARG_OUT, ARG_IN, ARG_S, ARG_N };

static const struct spec_case checked[] = {
    {"whole blocks", .size = {4096}},
    {"partial blocks", .size = {255}},
    {"partial blocks", .size = {257}},
    {"partial blocks", .size = {300007}},
    {"tiny", .size = {1}},
    {0},
};

// Largest first, and each many times the size of L2.
static const struct spec_case timed[] = {
    {"timed", .size = {1 << 28}},
    {"timed", .size = {1 << 26}},
    {0},
};

// The call to make for one case, and the least work that it takes. The products are whole numbers
// below 2^24, so they are exact in fp32 and too wide for fp16.
static struct spec_call describe(const struct spec_case *shape) {
    const size_t n = shape->size[0];
    struct spec_call call = {.flops = (double)n, .bytes = 2.0 * sizeof(float) * (double)n};
    call.arguments[ARG_OUT] = spec_output("out", PRECISION_FP32, 1, n);
    call.arguments[ARG_IN] = spec_input("in", PRECISION_FP32, 1, n, spec_integers(1 << 20));
    call.arguments[ARG_S] = spec_real("s", PRECISION_FP32, (double)(2 + n % 7));
    call.arguments[ARG_N] = spec_size("n", n);
    return call;
}

// One element of the output. With no tolerance, it has to be exactly this.
static struct spec_answer oracle(const struct spec_call *call, const struct spec_case *shape,
                                 size_t index) {
    (void)shape;
    const double s = call->arguments[ARG_S].value;
    return (struct spec_answer){.value = s * spec_read(call, ARG_IN, index)};
}

const struct spec_task lab_tasks[] = {
    {
        .name = "run_scale",
        .prototype = "void run_scale(float *out, const float *in, float s, size_t n)",
        .checked = checked,
        .counted = {"counted", .size = {1 << 18}},
        .timed = timed,
        .describe = describe,
        .oracle = oracle,
    },
    {0},
};
