// Models the way from one SM to global memory: its L1, its port, and its share of L2 and DRAM.
//
// Each part is a queue, so a request's time is known as soon as it is made. Times are in SM cycles.
#ifndef GRADER_PREDICTION_MEMORY_PATH_H
#define GRADER_PREDICTION_MEMORY_PATH_H

#include "grader/prediction/prediction.h"
#include "grader/prediction/trace.h"
#include "grader/prediction/usage.h"

// How a launch uses the card.
struct placement {
    uint64_t block_count;
    uint64_t sm_blocks;    // that the busiest SM runs, in all
    double sm_share;       // that SM's share of the card's work, and so of its L2 and DRAM
    int resident_blocks;   // on an SM at a time
    int room_for_blocks;   // on an SM; more than resident_blocks if the grid is small
    uint64_t shared_bytes; // of a block
    bool is_l2_warm;       // L2 holds the launch's data from earlier work, if it all fits
};

struct memory_path;

struct memory_path *memory_path_new(const struct machine *machine, const struct trace *trace,
                                    const struct placement *placement, struct usage *usage);
void memory_path_free(struct memory_path *memory);

enum traffic {
    TRAFFIC_LOAD,
    TRAFFIC_LOAD_PAST_L1,
    TRAFFIC_STORE,
    TRAFFIC_MERGED_STORE, // joins the warp's previous store, to the same lines, on its way to L2
    TRAFFIC_REAL_ATOMIC,
    TRAFFIC_INTEGER_ATOMIC,
    TRAFFIC_COMBINED_ATOMIC // on integers, with one update for all the lanes
};

// Serves a request that leaves the load/store unit at `now`, and returns when its result is back.
// A trace that is replayed again gets a new `copy` number, which gives it data of its own.
double memory_path_request(struct memory_path *memory, enum traffic traffic,
                           const struct request *request, uint32_t copy, double now);
// Serves a warp's access to one line of its threads' stacks.
double memory_path_local_request(struct memory_path *memory, bool is_store, uint64_t line,
                                 double now);

// Returns the time from which the load/store unit can send more, and the time when all is done.
double memory_path_accepts_from(const struct memory_path *memory);
double memory_path_idle_from(const struct memory_path *memory);

struct footprint memory_path_footprint(const struct memory_path *memory);
// Returns the time that the whole card takes to move the footprint once, or 0 if L2 holds it.
double memory_path_least_cycles(const struct memory_path *memory);

#endif
