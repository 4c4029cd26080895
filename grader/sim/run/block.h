// A launch, the host threads (workers) that share its blocks, and a block.
#ifndef GRADER_SIM_RUN_BLOCK_H
#define GRADER_SIM_RUN_BLOCK_H

#include "common/text.h"
#include "grader/sim/memory/heap.h"
#include "grader/sim/memory/proxy.h"
#include "grader/sim/run/warp.h"
#include "grader/sim/sim.h"

enum {
    GROUP_WARPS = 4, // in a warpgroup
    NAMED_BARRIERS = 16,
    BARRIER_COUNT = NAMED_BARRIERS + MAX_WARPS / GROUP_WARPS,
    CYCLES_PER_INSTRUCTION = 4, // on the virtual clock
    PRINTED_LIMIT_BYTES = 1 << 20,
};

#define SCRATCH_LIMIT_BYTES (INT64_C(1) << 30)

struct launch {
    const struct sim_options *options;
    const struct device_launch *request;
    const struct sim_program *program;
    struct heap *heap;
    uint8_t *params;
    device_address workspace; // of a cooperative launch: the grid's barrier
    uint64_t block_count;
    uint32_t block_threads;
    uint32_t shared_size_bytes; // with its gaps; a multiple of the widest access
    uint64_t start_cycles;
    uint64_t budget; // instructions

    _Atomic uint64_t next_block;
    _Atomic uint64_t end_block; // blocks from here on are abandoned, after a fault
    _Atomic uint64_t blocks_done;
    _Atomic uint64_t spent;
    _Atomic int64_t scratch_bytes; // registers, stacks and shared memory of the running blocks
    _Atomic bool is_cancelled;

    GPtrArray *host_threads; // the first is the thread that called
    gint64 next_progress_us;
    GMutex lock;
    GCond helper_ended;
    int running_helpers;
};

struct tally {
    uint64_t warps;
    uint64_t threads;
    uint64_t guarded_off; // threads
};

struct seen_hazard {
    struct hazard hazard;
    uint64_t block;
    uint32_t line;
    uint32_t other_line; // of a race
};

// Printed by one block in one piece.
struct printed {
    uint64_t block;
    size_t start, size_bytes;
};

struct host_thread {
    struct launch *launch;
    GThread *thread;
    bool is_helper;
    bool is_stopped;
    enum device_status status; // of the block that failed
    uint64_t failed_block;
    uint64_t executed; // instructions
    uint64_t next_checkpoint;
    uint64_t reported; // to the launch

    struct tally *tallies;                              // by instruction
    struct counts *line_counts;                         // what tallies cannot tell
    struct wasteful_request (*worst)[WASTE_KIND_COUNT]; // by line
    uint32_t *reported_kinds;                           // by line
    GArray *hazards;                                    // of seen_hazard
    GString *text;
    GArray *printed;
    GArray *touched_pages; // of device_address
    uint64_t distinct_bytes_read;
    uint64_t distinct_bytes_written;
    uint64_t busiest_atomic_updates;
    uint64_t chain_links;  // arithmetic instructions
    uint64_t chain_depths; // of all warps
    uint64_t longest_cycles;
};

enum block_register {
    BLOCK_ID, // these three have x, y and z
    BLOCK_SIZE = BLOCK_ID + 3,
    BLOCK_GRID = BLOCK_SIZE + 3,
    BLOCK_SM = BLOCK_GRID + 3,
    BLOCK_SM_COUNT,
    BLOCK_SM_WARPS,
    BLOCK_DYNAMIC_BYTES,
    BLOCK_SHARED_BYTES,
    BLOCK_WORKSPACE_HIGH,
    BLOCK_WORKSPACE_LOW,
    BLOCK_REGISTER_COUNT
};

struct barrier {
    const struct instruction *first; // that a thread arrived in
    uint32_t first_thread;
    uint32_t expected_threads; // 0: the whole block
    uint32_t warps;            // all of whose threads have arrived
    uint32_t lanes[MAX_WARPS]; // that have arrived, of the other warps
    uint32_t votes, voters;
    bool has_passers; // bar.arrive: threads that did not wait
    struct knowledge knowledge;
};

struct block {
    struct host_thread *host_thread;
    uint64_t index;
    uint32_t warp_count;
    uint32_t live_warps;
    struct warp *warps;
    struct reg *regs;
    int64_t scratch_bytes;

    uint8_t *shared;
    uint8_t *shared_states;
    struct races *races;
    struct proxy *proxy; // or NULL

    struct barrier barriers[BARRIER_COUNT];
    uint32_t used_barriers;
    GHashTable *mbarriers; // by offset; made when needed
    uint32_t stalls;       // failed waits at them since anything else happened
    struct {
        const struct instruction *store; // the last of some threads that have exited
        uint32_t thread;
        const struct instruction *barrier; // that they never came to
    } skipper;

    bool has_progressed;
    uint64_t cycles_offset; // see block_cycles
};

// The virtual clock, which is one for the whole block.
static inline uint64_t block_cycles(const struct block *block) {
    return block->host_thread->executed * CYCLES_PER_INSTRUCTION + block->cycles_offset;
}

static inline double cycles_per_nanosecond(const struct launch *launch) {
    return MAX(launch->options->card.clock_mhz, 1) / 1000;
}

static inline bool is_worse(uint32_t waste, uint64_t block, const struct wasteful_request *than) {
    return waste > than->waste || (waste == than->waste && block < than->block);
}

// block.c. NULL, and the launch has failed, if there is no memory. A block can be started again.
struct block *block_new(struct host_thread *host_thread, uint64_t index);
void block_free(struct block *block);
void block_start(struct block *block, uint64_t index);
// Returns false if it is waiting for something that only another block can do.
bool block_run(struct block *block);
// Takes or returns some of the memory that running blocks may use.
bool block_reserve(struct block *block, int64_t size_bytes);

// worker.c
void host_thread_free(void *memory);
void host_threads_run(struct launch *launch);
// Looks at the budget and at the other workers. Returns false if this one has to stop.
bool host_thread_checkpoint(struct warp *warp, const struct instruction *instruction);

// report.c: gathers the workers' results for the observer.
enum device_status launch_report(const struct launch *launch, char *problem, size_t problem_bytes);

// hazard.c
bool is_reported(const struct host_thread *host_thread, const struct instruction *instruction,
                 enum hazard_kind kind);
void host_thread_fail(struct host_thread *host_thread, uint64_t block,
                      const struct instruction *instruction, enum hazard_kind kind,
                      const char *seen);
// Like warp_report, for a hazard that is no one thread's doing.
void block_report(struct warp *warp, const struct instruction *instruction, enum hazard_kind kind,
                  const char *seen);
// Gives the race that was just reported the line of its other access.
void note_other_line(struct host_thread *host_thread, uint32_t line);
bool warp_out_of_memory(struct warp *warp, const struct instruction *instruction, uint32_t lane);
struct short_text thread_name(const struct launch *launch, uint32_t thread); // (1,0,0)

// isa/barrier.c
execute_function barriers_join_warpgroup;
void barriers_see_exit(struct warp *warp, uint32_t lanes);
void barriers_see_store(struct warp *warp, const struct instruction *store, uint32_t lanes);

// isa/exchange.c: lets through the threads whose partners have all arrived, or with `force`, any.
void exchanges_resolve(struct warp *warp, bool force);
// isa/queue.c
void copies_finish(struct warp *warp, uint32_t lanes);
// isa/mbarrier.c
void mbarriers_reset(struct block *block);
// memory/shared.c
void shared_reset(struct block *block);
void shared_find_request(struct shared_request *request, const struct access *access);
char *shared_describe(const struct launch *launch, uint32_t offset); // byte 4 of shared `tile`

#endif
