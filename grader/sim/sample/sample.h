// Declares the state of a running sample, and the calls by which the simulator reports to it.
#ifndef GRADER_SIM_SAMPLE_SAMPLE_H
#define GRADER_SIM_SAMPLE_SAMPLE_H

#include "grader/sim/memory/access.h"
#include "grader/sim/run/block.h"
#include "grader/sim/sample.h"

struct sampled_warp {
    void *listener; // NULL once the warp has stopped reporting
    void *first_listener;
    uint64_t extra_work; // for its requests' lines
    uint64_t reported;   // instructions, once it has stopped reporting
    double skipped;      // instructions in the loop iterations that it has skipped
    uint64_t tickets;    // taken from a work queue
    GArray *loops;       // see skip.c
};

struct sample {
    const struct sampler *sampler;
    uint64_t warp_work;
    bool has_barrier;
    bool stops_waiting;     // the block waits for one that is not in the sample
    GArray *old_bytes;      // of saved_bytes: what to put back into global memory at the end
    GPtrArray *allocations; // made by malloc in the kernel, and released at the end
    struct sampled_warp warps[CLUSTER_MAX_BLOCKS * MAX_WARPS];
};

static inline struct sampled_warp *sampled_warp_of(const struct warp *warp) {
    return &warp->host_thread->launch->sample->warps[warp->number];
}

// Runs the sample of a launch. The functions from here to sample_ticket are in sample.c.
enum sample_end sample_run(struct launch *launch, const struct sampler *sampler);
// Reports that these lanes are about to run an instruction whose `is_watched` is set.
void sample_see_instruction(struct warp *warp, const struct instruction *instruction,
                            uint32_t lanes);
void sample_see_phase(struct warp *warp, struct sampled_phase phase, bool is_wait);
// Saves the global bytes that a store or an atomic request is about to change.
void sample_save_bytes(struct warp *warp, const struct access *access, uint32_t lanes);
// If an atomic addition takes items from a work queue, gives the lanes the items that they would
// get if all blocks ran, and returns true.
bool sample_ticket(struct warp *warp, const struct access *access);

// Reports a request that has succeeded (in request.c).
void sample_see_request(struct warp *warp, struct access *access);

// What a texture or surface instruction has asked of one allocation.
struct sampled_texels {
    const struct instruction *instruction;
    device_address address; // of one of the texels
    uint32_t passes;        // the cycles for which it takes the texture unit
    uint32_t sector_count;
    const uint64_t *sectors; // distinct addresses, divided by SECTOR_BYTES
};

void sample_see_texels(struct warp *warp, const struct sampled_texels *texels);

// Marks the comparisons that decide whether a loop ends, the instructions that are in a loop, and
// the loops that only wait. The functions from here on are in skip.c.
void loops_mark(const struct sim_program *program);
// Watches a loop's comparison, and skips most of the remaining iterations once it knows how many.
void loops_see_test(struct warp *warp, const struct instruction *test, uint32_t lanes);
GArray *loops_new(void);

#endif
