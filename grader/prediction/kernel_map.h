// Maps a kernel's SASS onto its PTX.
//
// The simulator runs PTX, but ptxas unrolls loops again, turns branches into predicates and merges
// loads, so time has to be worked out from the SASS. The PTX is cut into *segments* of straight
// code. Each segment gets a *marker*: one of its instructions that becomes exactly one SASS
// instruction. Counting the markers in a basic block of the SASS tells which segments it runs, and
// how often.
#ifndef GRADER_PREDICTION_KERNEL_MAP_H
#define GRADER_PREDICTION_KERNEL_MAP_H

#include "grader/prediction/prices.h"
#include "grader/sass/flow.h"
#include "grader/sim/sample.h"

// How often one basic block of the SASS runs one segment.
struct quota {
    uint32_t segment;
    uint16_t most;
    uint16_t least; // leaves out the markers that have a predicate
};

struct kernel_map {
    const struct sass_instruction *code;
    uint32_t code_length;
    struct price *prices;
    struct basic_block *blocks;
    GArray **quotas; // for each block
    uint32_t block_count;
    uint32_t segment_count; // segments are numbered from 1

    // These arrays have an entry for each line of the PTX.
    size_t line_count;
    struct watched_line *lines;
    bool *joins_requests; // one SASS instruction makes all the requests of an execution
    const struct ptx_place **places;
};

// Maps a kernel, whose SASS must not be empty. The map points into `sass` and `ptx`.
struct kernel_map *kernel_map_new(const GArray *sass, const struct ptx_module *ptx,
                                  const struct machine *machine);
void kernel_map_free(struct kernel_map *map);

#endif
