// Predicts the time of a launch with no GPU, and says what limits it. docs/prediction.md gives the
// method: sample some blocks at the real size, follow them through the SASS, and replay one SM.
#ifndef GRADER_PREDICTION_PREDICTION_H
#define GRADER_PREDICTION_PREDICTION_H

#include "grader/prediction/block_chain.h"
#include "grader/prediction/fix.h"
#include "grader/prediction/limit.h"
#include "grader/prediction/machine.h"
#include "grader/sim/profile.h"
#include "grader/toolchain/program.h"

// The source line that has the largest part in one limit.
struct blamed_line {
    struct source_place place;
    double share;
};

// An estimate of the distinct bytes of global memory that a launch touches.
struct footprint {
    double read_bytes, written_bytes;
};

enum prediction_state {
    PREDICTION_NONE,     // the sample could not be run
    PREDICTION_AT_LEAST, // a loop in it had no end in sight
    PREDICTION_MADE,
};

struct prediction {
    enum prediction_state state;
    double time_s; // when it follows other work; see launch_us for the first of a series
    enum limit bound;
    // For a resource, the share of the time for which it is busy on the busiest SM. For a kind of
    // waiting, its share of all the warps' waiting.
    double shares[LIMIT_COUNT];
    struct blamed_line lines[LIMIT_COUNT];
    // The share of the issue slots in use that go to integer division by a variable, and its line.
    double division_share;
    struct blamed_line division_line;
    struct footprint footprint;
    struct chain_wait chain;
    double count_scale; // the whole launch's counts, divided by the sample's
    unsigned number;    // the same for launches that share one prediction
    struct amounts amounts;
    double saved_s[FIX_COUNT]; // the time that each fix would save by itself
    unsigned possible_fixes;   // a bit for each fix that applies, even if it saves nothing
    struct fix_pair pair;
};

// Returns whether so many of a launch's instructions divide that it is worth saying.
static inline bool prediction_divides_often(const struct prediction *prediction) {
    return prediction->division_share >= 1.0 / 3;
}

// Returns whether much of the arithmetic is in divisions and functions such as expf. Each of those
// takes one special instruction and several others.
static inline bool calls_functions_often(const struct counts *counts) {
    return 16 * (double)counts->instructions[CLASS_SPECIAL] > counts_arithmetic(counts);
}

struct predictor;

struct predictor_options {
    struct machine machine;
    bool is_l2_warm;                 // data that fits in L2 is taken to be there from earlier work
    bool tries_fixes;                // each prediction also says what the fixes would save
    const struct amounts *reference; // the work of a kernel that does the job well, or NULL
};

// Prepares to predict a program's launches. This runs nvdisasm.
struct predictor *predictor_open(const struct program *program,
                                 const struct predictor_options *options,
                                 const struct toolchain *toolchain, GError **error);
void predictor_close(struct predictor *predictor);
const struct machine *predictor_machine(const struct predictor *predictor);

// A launch on a simulator, just before it would run.
struct coming_launch {
    struct device *device;
    const struct device_launch *request;
    const struct ptx_kernel *kernel;
    // Receives the counts of the sampled blocks. It may be NULL.
    void (*counted)(void *context, const struct launch_profile *profile);
    void *context;
};

// Predicts a launch. One that repeats an earlier launch gets that one's prediction with no new
// sample. So does any launch of a kernel that has been sampled often enough, scaled by its number
// of blocks.
struct prediction predict_launch(struct predictor *predictor, const struct coming_launch *launch);

#endif
