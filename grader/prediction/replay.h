// Replays sampled blocks on a model of one SM, instruction by instruction, in the order of the
// SASS.
#ifndef GRADER_PREDICTION_REPLAY_H
#define GRADER_PREDICTION_REPLAY_H

#include "grader/prediction/memory_path.h"

struct replay {
    double cycles;                         // for all of the SM's blocks
    double replayed_cycles;                // the part that was really replayed
    double (*of_instruction)[LIMIT_COUNT]; // see struct usage; the caller frees it
    struct footprint footprint;
};

// Replays about this many waves of the SM's blocks, taking the trace's blocks in turn.
struct replay replay_blocks(const struct machine *machine, const struct kernel_map *map,
                            const struct trace *trace, const struct placement *placement,
                            uint64_t waves);

#endif
