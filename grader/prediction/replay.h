// Replays sampled blocks on a model of one SM, instruction by instruction, in the order of the
// SASS.
#ifndef GRADER_PREDICTION_REPLAY_H
#define GRADER_PREDICTION_REPLAY_H

#include "grader/prediction/memory_path.h"

enum { MOST_WAVES = 64 }; // of blocks in a replay; more hardly change the time of each

struct replay_input {
    const struct machine *machine;
    const struct kernel_map *map;
    const struct trace *trace;
    const struct placement *placement;
};

struct replay {
    double cycles;                         // for all of the SM's blocks
    double replayed_cycles;                // the part that was really replayed
    double least_dram_cycles;              // for moving each of the launch's bytes once
    double (*of_instruction)[LIMIT_COUNT]; // see struct usage; the caller frees it
    struct footprint footprint;
};

// Replays the SM's blocks, taking the trace's blocks in turn. It runs the whole waves that fit in
// `work` instructions and touched lines, and at least one, but stops at `most_instructions`.
struct replay replay_blocks(const struct replay_input *input, double work,
                            double most_instructions);

// Returns the cycles of a launch whose replay took `cycles`, with its blocks' waits for each other.
static inline double cycles_with_waits(const struct replay_input *input, double cycles) {
    const struct placement *placement = input->placement;
    return chain_cycles(input->trace->chain, input->machine, (double)placement->block_count,
                        placement->resident_blocks / placement->sm_share, cycles);
}

#endif
