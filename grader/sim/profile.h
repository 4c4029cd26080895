// What the simulator saw in one launch: counts, in total and by source line, and hazards.
// docs/simulator.md defines each count. None of them depends on the number of host threads.
#ifndef GRADER_SIM_PROFILE_H
#define GRADER_SIM_PROFILE_H

#include <stddef.h>
#include <stdint.h>

#include "common/number.h"
#include "grader/device/device.h"
#include "grader/findings/source_place.h"
#include "grader/ptx/ptx.h"

enum instruction_class {
    CLASS_FP16, // add, mul and fma, in the order of enum precision
    CLASS_FP32,
    CLASS_FP64,
    CLASS_SPECIAL, // divide, square root, sine and the like
    CLASS_TENSOR,
    CLASS_INTEGER,
    CLASS_CONVERT,
    CLASS_MOVE, // also compare, select, min, max, abs, neg, and reading a kernel parameter
    CLASS_GLOBAL,
    CLASS_SHARED,
    CLASS_LOCAL,
    CLASS_CONSTANT,
    CLASS_ATOMIC,
    CLASS_WARP, // shuffle, vote, match, reduce
    CLASS_BARRIER,
    CLASS_BRANCH,
    CLASS_COUNT
};

// A request is one warp's execution of one instruction.
struct global_traffic {
    uint64_t requests;
    uint64_t bytes;         // asked for by the active threads
    uint64_t sectors;       // 32-byte sectors touched, counted once a request
    uint64_t least_sectors; // what each request's distinct bytes would fill, packed and aligned
};

// Requests that the hardware serves in several passes.
struct serial_traffic {
    uint64_t requests;
    uint64_t extra_passes; // beyond the fewest that requests of this width need
};

// Nothing but uint64_t, so that two of these add up as arrays.
struct counts {
    uint64_t instructions[CLASS_COUNT];      // once a warp
    uint64_t thread_instructions;            // once an active thread
    uint64_t flops[PRECISION_COUNT];         // add, sub and mul are 1, fma is 2, special is 1
    uint64_t special_flops[PRECISION_COUNT]; // the part of `flops` that is CLASS_SPECIAL
    uint64_t tensor_flops;                   // 2mnk a product, integer ones too
    uint64_t widenings;                      // conversions of f32 to f64, once an active thread
    uint64_t narrowings;                     // and of f64 to f32
    struct global_traffic global_load;
    struct global_traffic global_store;
    struct serial_traffic shared_load; // extra passes are bank conflicts
    struct serial_traffic shared_store;
    struct serial_traffic constant;      // a pass for each distinct address
    struct serial_traffic global_atomic; // a pass for each thread on the busiest address
    struct serial_traffic shared_atomic;
    uint64_t global_atomic_sectors;
    uint64_t local_bytes; // loaded and stored; spills are not in the PTX, and not here
    uint64_t branches;    // conditional ones, once a warp
    uint64_t divergent_branches;
};

void counts_add(struct counts *total, const struct counts *part);

enum waste_kind { WASTE_SECTORS, WASTE_PASSES, WASTE_KIND_COUNT }; // in global and shared memory

// One warp's load or store that took more sectors, or more passes, than its bytes need.
struct wasteful_request {
    uint32_t waste; // how many more; 0 if there was no such request
    uint32_t lanes, lane_bytes;
    uint32_t group_lanes; // in shared memory, how many neighbours can share a pass
    bool is_store;
    uint64_t block;
    uint64_t offsets[WARP_SIZE]; // in bytes, from the start of the allocation or of shared memory
};

struct line_counts {
    struct source_place place;
    struct counts counts;
    struct wasteful_request worst[WASTE_KIND_COUNT]; // of equals, the first in the lowest block
};

enum hazard_kind {
    HAZARD_OUT_OF_BOUNDS, // ends the launch
    HAZARD_OUTSIDE_ARRAY, // ends the launch: the same in shared or local memory
    HAZARD_BAD_POINTER,   // ends the launch: the address is near nothing that is allocated
    HAZARD_NO_SHARED,     // ends the launch: it uses dynamic shared memory, and asked for none
    HAZARD_MISALIGNED,    // ends the launch
    HAZARD_UNINITIALIZED, // a value that nothing wrote reached global memory, a branch or an
                          // address
    HAZARD_RACE,          // in shared memory
    HAZARD_BLOCK_RACE,    // in global memory, between blocks
    HAZARD_ABSENT_SOURCE, // a value was shuffled from a lane that took no part, and then used
    HAZARD_ABSENT_LANE,   // a warp's shuffle, vote or barrier waits for a lane that never comes
    HAZARD_BARRIER_DIVERGENCE,
    HAZARD_STUCK_MBARRIER,   // ends the launch
    HAZARD_WRONG_MASK,       // of a warp's shuffle, vote or barrier: it leaves out the caller
    HAZARD_COPY_NOT_AWAITED, // the target of an asynchronous copy was used before its wait
    HAZARD_OPERAND_IN_USE,   // shared memory was written while a wgmma could be reading it
    HAZARD_NO_PROXY_FENCE,   // between a thread's store and a wgmma or bulk copy that reads it
    HAZARD_TRAP,             // ends the launch: __trap, a failed assert, a stack overflow
    HAZARD_OVER_BUDGET,      // ends the launch: see sim_set_budget
    HAZARD_UNSUPPORTED,      // ends the launch: a limit of the kit, not a fault of the program
    HAZARD_KIND_COUNT
};

// One for each kind and place; the example is the one in the lowest block.
struct hazard {
    enum hazard_kind kind;
    struct source_place place;
    // What was seen, as a sentence with no advice: "Thread (3,0,0) of block (1,0,0) reads 4 bytes
    // that start 12 bytes past the end of `in` (4096 bytes)."
    char seen[320];
};

// Valid during the callback that receives it.
struct launch_profile {
    const struct ptx_kernel *kernel;
    const struct device_launch *launch;
    enum device_status status;
    struct counts total;
    const struct line_counts *lines; // the lines that ran, by file and line
    size_t line_count;
    const struct hazard *hazards;
    size_t hazard_count;

    uint64_t distinct_bytes_read; // of global memory, each byte once however often it was touched
    uint64_t distinct_bytes_written;
    uint64_t busiest_atomic_updates; // global atomic updates, by threads, of the hottest address
    // Floating-point instructions that a thread runs, over the longest chain of them in which each
    // needs the one before: 1 for `v = v * v + c` in a loop. 0 with no floating-point arithmetic.
    double independent_chains;
};

#endif
