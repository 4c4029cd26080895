// Declares the state of the SM that a replay runs on. Times are in SM cycles.
#ifndef GRADER_PREDICTION_SM_H
#define GRADER_PREDICTION_SM_H

#include "grader/prediction/memory_path.h"

enum { SM_MOST_WARPS = 64, SM_MOST_BLOCKS = 64, KEPT_GROUPS = 16, MOST_UNIFORM_LINES = 32 };

// The groups of asynchronous work that a warp has committed, and when each is done.
struct groups {
    double open; // when the work that is not committed yet is done
    double done[KEPT_GROUPS];
    uint32_t count;
};

// A barrier's use, or a phase of an mbarrier.
struct event {
    uint32_t arrivals;
    double time; // of the latest arrival
};

struct sm_block {
    const struct block_trace *trace;
    uint32_t copy; // see memory_path_request
    uint32_t live_warps;
    double start, end;
    struct event *events;
    struct sm_warp *warps;
};

struct sm_warp {
    struct sm_block *block; // NULL if no warp is running here
    const struct warp_trace *trace;
    uint32_t leg;       // on its route
    uint32_t next, end; // instructions, in the leg's basic block
    uint32_t requests_made;
    double ready; // when `next` can issue; infinite while the warp waits for an event
    uint32_t awaited_event, awaiting_instruction;
    double waiting_since;
    double busy_since; // the end of its last long wait
    struct {
        double ready;
        uint32_t instruction; // the latest to use it
        bool is_global;       // that was a request to global memory
    } scoreboards[SASS_SCOREBOARDS];
    struct groups copies, products;
    double requests_left; // when its last request has left the load/store unit
    double stores_done;
    const struct request *last_store; // NULL unless its last request to memory was a global store
    uint32_t last_store_instruction;
};

struct scheduler {
    double free;                                                  // when it can issue again
    double units[UNIT_COUNT_OF_SCHEDULER], banks[REGISTER_BANKS]; // when each is free
    double products; // when the tensor core has done the wgmmas in its queue
    struct {
        uint32_t line;
        double ready;
    } constant_lines[MOST_UNIFORM_LINES]; // its cache for uniform loads
    uint32_t constant_misses;
    struct sm_warp *last;
    bool last_yields;
    struct sm_warp *chosen; // to issue next, or NULL
    double chosen_time;
};

struct sm {
    const struct machine *machine;
    const struct kernel_map *map;
    const struct trace *trace;
    struct memory_path *memory;
    struct usage usage;
    double load_store, constant, uniform_misses; // when each of these shared units is free
    double memory_accepts_from;
    bool has_woken;      // an event has ended a wait, so the schedulers must choose again
    double instructions; // issued so far
    double most_instructions;
    uint32_t warp_count;
    struct scheduler schedulers[SM_SCHEDULERS];
    struct sm_warp warps[SM_MOST_WARPS];
    struct sm_block blocks[SM_MOST_BLOCKS];
};

// What an instruction's action comes to.
struct outcome {
    double inputs_read, result_ready;
    double next_ready; // before which the warp cannot go on
    bool is_global;
};

// Carries out the action of the warp's next instruction, which issues at `now`. This and the next
// function are in actions.c.
struct outcome sm_act(struct sm *sm, struct sm_warp *warp, struct scheduler *scheduler, double now);
// Ends a warp's wait for an event.
void sm_wake(struct sm *sm, struct sm_warp *warp, double time);

#endif
