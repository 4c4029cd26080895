// Finds races in a block's shared memory, whatever order its warps happen to run in.
//
// Each access is stamped with its thread and a time that goes up at every synchronisation. Two
// accesses race if one writes and no chain of synchronisations leads from the first to the second.
// Where this simplifies, it errs toward silence: a report always names two real accesses.
#ifndef GRADER_SIM_MEMORY_RACE_H
#define GRADER_SIM_MEMORY_RACE_H

#include "grader/sim/memory/access.h"

enum { MAX_WARPS = BLOCK_MAX_THREADS / WARP_SIZE };

// For each warp (or lane): what it did before this time is known to have happened.
struct knowledge {
    uint32_t before[MAX_WARPS];
};

// The lanes of a request to shared memory.
struct shared_request {
    uint32_t offsets[WARP_SIZE];
    uint32_t low, high; // of the offsets
    uint32_t lanes;
    uint32_t bytes;
    int sole_lane;
};

struct races;

// `grain_bytes` is 1, 2 or 4. NULL if there is no memory.
struct races *races_new(uint32_t size_bytes, uint32_t grain_bytes, uint32_t warp_count);
size_t races_size_bytes(uint32_t size_bytes, uint32_t grain_bytes, uint32_t warp_count);
void races_free(struct races *races);

void race_check_load(struct warp *warp, const struct access *access,
                     const struct shared_request *request);
// A load that is known to be safe from the stores before it, and has to be from those after it.
void race_note_load(struct warp *warp, const struct instruction *instruction,
                    const struct shared_request *request);
// The `unchanged` lanes stored what was already there.
void race_check_store(struct warp *warp, const struct access *access,
                      const struct shared_request *request, uint32_t unchanged);
// An asynchronous copy, to shared memory or from it, has been waited for. It counts as done at
// `time`.
void race_finish_copy(struct races *races, const struct shared_request *request, uint32_t lanes,
                      uint32_t time);
uint32_t races_time(const struct races *races);

// All that the block has done so far happens before all that it does next.
void races_settle(struct races *races);
// The same among some lanes of one warp.
void race_join_lanes(struct warp *warp, uint32_t lanes);
// What the warp has done and knows goes into a barrier or a flag, and comes out in another warp.
// NULL stands for all atomic variables together.
void race_release(struct warp *warp, struct knowledge *into);
void race_acquire(struct warp *warp, const struct knowledge *from);

#endif
