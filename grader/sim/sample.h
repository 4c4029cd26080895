// Runs a sample of a launch's blocks, at the launch's real size, and reports what each warp does.
// A sample checks nothing and leaves memory as it was, so the whole launch can still run after it.
#ifndef GRADER_SIM_SAMPLE_H
#define GRADER_SIM_SAMPLE_H

#include "grader/sim/code.h"

enum { CACHE_LINE_BYTES = 128, LINE_SECTORS = CACHE_LINE_BYTES / SECTOR_BYTES };

// ptxas gives texture and surface instructions no line. So all their requests are said to come from
// this line of the PTX, which holds no instruction, and only their order tells them apart.
enum { TEXEL_LINE = 1 };

// The part of one cache line that a request touches.
struct sampled_line {
    uint64_t line;         // the address, divided by CACHE_LINE_BYTES
    uint8_t sectors;       // a bit for each sector that is touched
    uint8_t whole_sectors; // a bit for each sector whose bytes are all touched
    uint8_t updates;       // of an atomic request: the most lanes on one address in this line
};

// One warp's request to memory.
struct sampled_request {
    uint32_t text_line; // of the instruction in the PTX
    uint64_t execution; // the same for all the requests of one execution of one instruction
    enum space space;
    bool is_store;
    uint32_t flags;      // its distinct addresses, if it may poll them and then branch; or 0
    uint32_t passes;     // through the banks of shared memory or L1, or the constant cache
    uint32_t repeats;    // of a cp.async through L1: the extra passes for lanes with one source
    uint32_t updates;    // of an atomic request: the most lanes on one address
    uint64_t address;    // of one lane
    uint32_t size_bytes; // of all the lanes together

    uint8_t remote_sectors, remote_lines; // that it touches in the shared memory of other blocks
    bool splits_sectors; // in shared memory: lanes 2i and 2i + 1 move 16 bytes each, in two sectors

    // Only a request to global memory has the members below.
    bool is_irregular; // the distances between neighbouring lanes' addresses follow no pattern
    device_address allocation;
    uint64_t allocation_bytes;
    uint32_t line_count;
    struct sampled_line lines[8 * WARP_SIZE]; // a lane can read eight texels
};

// One phase of one of a block's mbarriers.
struct sampled_phase {
    uint32_t offset, phase;
};

// What a sampler wants to know about the instruction on one line of the PTX.
struct watched_line {
    uint32_t segment; // the straight piece of code that it is in; 0 if that is not watched
    uint8_t
        request_bytes; // for each lane, after the compiler has merged requests; 0 if not watched
};

// Chooses the blocks of a sample, and receives their events. `warp` is what `start_warp` returned.
struct sampler {
    void *context;
    const struct watched_line *lines; // by line of the PTX
    size_t line_count;
    // The work after which a block stops reporting, and only finds out how long it would go on.
    // Work is counted in warp instructions, with more for a request that touches many lines.
    uint64_t block_work;
    int resident_blocks; // on the whole card

    // Chooses the next cluster, which is one block in a launch without clusters, or returns false
    // to end the sample. `in_order` says that blocks can see each other's progress, so that the
    // sample must go 0, 1, 2 and so on.
    bool (*choose_cluster)(void *context, uint64_t *index, uint64_t work_so_far, bool in_order);
    void *(*start_warp)(void *context, uint32_t number); // in the cluster
    void (*entered)(void *warp, uint32_t segment, uint32_t lanes);
    void (*requested)(void *warp, const struct sampled_request *request);
    // Reports an arrival that counts toward a phase, or a successful wait for a phase.
    void (*synchronized)(void *warp, uint32_t text_line, uint64_t execution, struct sampled_phase,
                         bool is_wait);
    // Gives the number of instructions that the warp reported on, that it ran, and that it would
    // have run with no iterations skipped.
    void (*ended)(void *warp, uint64_t reported, uint64_t executed, double whole);
    // Receives the counts of what ran. It may be NULL.
    void (*counted)(void *context, const struct launch_profile *profile);
};

enum sample_end {
    SAMPLE_COMPLETE,
    SAMPLE_CUT_SHORT, // a loop went on with no end in sight, so `whole` is too small
    SAMPLE_FAILED,    // a fault, or something that the simulator lacks
};

enum sample_end sim_sample(struct device *device, const struct device_launch *request,
                           const struct sampler *sampler);

#endif
