// A warp, and what an instruction may do to it.
//
// Threads that have taken different branches are separate paths. The one furthest back in the code
// runs, and paths that meet become one again; decode/layout.c orders the code to suit.
#ifndef GRADER_SIM_RUN_WARP_H
#define GRADER_SIM_RUN_WARP_H

#include "grader/sim/code.h"

// One call of a function, by some of the warp's threads.
struct frame {
    const struct function *function;
    struct frame *caller;
    const struct instruction *call;
    uint32_t depth;
    uint32_t lanes;      // that have yet to return
    uint32_t local_base; // where its variables start in each thread's local memory
    struct reg *regs;
};

enum path_state {
    PATH_READY,
    PATH_ASLEEP,      // it was spinning, and lets the others run
    PATH_AT_BARRIER,  // these two wait in the instruction before `next`
    PATH_AT_EXCHANGE, //
    PATH_GATHERING,   // `next` needs the whole warp
};

struct path {
    const struct instruction *next;
    struct frame *frame;
    uint32_t lanes;
    uint8_t state;
    uint8_t barrier;
};

enum warp_register {
    WARP_TID_X,
    WARP_TID_Y,
    WARP_TID_Z,
    WARP_LANE,
    WARP_INDEX,
    WARP_LANES_EQ,
    WARP_LANES_LT,
    WARP_LANES_LE,
    WARP_LANES_GT,
    WARP_LANES_GE,
    WARP_REGISTER_COUNT
};

// Asynchronous copies that have not been waited for. Bulk ones have groups of their own, and so
// have the reads of wgmma.
enum { QUEUE_PLAIN, QUEUE_BULK, QUEUE_PRODUCTS, QUEUE_COUNT };

struct copy_queue {
    GArray *copies;             // of pending_copy; made when needed
    uint32_t most_copies;       // that it has held
    uint32_t groups[WARP_SIZE]; // how many each lane has committed
};

struct warp {
    struct reg *banks[BANK_COUNT];
    struct path running;
    const struct instruction *join; // the nearest place where a ready path of its frame waits
    struct block *block;
    struct host_thread *host_thread;
    uint32_t index;
    uint32_t live;   // the lanes that exist and have not exited
    bool is_tainted; // some register has been suspect; until then none needs a look

    uint64_t issue_floor; // dependency chains: no arithmetic can start before this step
    uint64_t chain_depth;

    bool has_polled; // since the last turn of a loop
    bool has_changed_memory;
    bool is_stalled; // at an mbarrier
    uint32_t restlessness;

    const struct instruction *last_store; // for the check of skipped barriers
    uint32_t last_store_lanes;

    int parked_count;
    struct path parked[WARP_SIZE];
    struct frame kernel_frame;

    uint8_t *local;          // each lane's bytes, then each lane's states
    uint32_t local_capacity; // for one lane

    struct copy_queue queues[QUEUE_COUNT];
};

static inline struct reg *reg_of(const struct warp *warp, struct operand operand) {
    return warp->banks[operand.bank] + operand.slot;
}

// One lane of an operand, extended to 64 bits as its type says.
static inline uint64_t operand_get(const struct warp *warp, struct operand operand, uint32_t lane) {
    const uint64_t bits = reg_get(reg_of(warp, operand), operand.form, lane);
    return type_extend(bits ^ operand.negated, operand.type);
}

// An instruction that sets a register must also say, with taint_set or taint_clear, whether the
// value comes from unwritten memory.
static inline void operand_set(struct warp *warp, struct operand operand, uint32_t lane,
                               uint64_t value) {
    reg_set(reg_of(warp, operand), operand.form, lane, type_extend(value, operand.type));
}

// warp.c
void warp_run(struct warp *warp);
bool warp_has_path(const struct warp *warp, enum path_state state);
// Takes lanes out of the running path. Returns false, for an instruction to return.
bool warp_park(struct warp *warp, struct path path);
bool warp_wait(struct warp *warp, uint32_t lanes, enum path_state state, uint8_t barrier);
void warp_wake(struct warp *warp, int parked_index, uint32_t lanes);
struct counts *counts_of(const struct warp *warp, const struct instruction *instruction);

// frame.c
bool frame_start(struct warp *warp, struct frame *frame, uint32_t lanes);
struct frame *frame_new(struct warp *warp, const struct instruction *call,
                        const struct function *function, uint32_t lanes);
// Takes the lanes out of the frame, and frees it if they were the last.
void frame_leave(struct warp *warp, struct frame *frame, uint32_t lanes);
void frames_leave(struct warp *warp, struct frame *frame, uint32_t lanes); // its callers too
uint8_t *local_bytes(const struct warp *warp, uint32_t lane);
uint8_t *local_states(const struct warp *warp, uint32_t lane);

// taint.c. `unwritten` has a bit for each byte of the lane's value. `source` is the register that
// the value was made from, or NULL if `instruction` read it from memory.
void taint_set(struct warp *warp, struct reg *reg, uint32_t lane, uint8_t unwritten,
               const struct instruction *instruction, const struct reg *source);
void taint_clear(struct reg *reg, uint32_t lanes);
void taint_compute(struct warp *warp, const struct instruction *instruction, uint32_t lanes);
// Reports the register if any of these lanes is suspect. `use`: "decides a branch".
void taint_check(struct warp *warp, const struct instruction *instruction, const struct reg *reg,
                 uint32_t lanes, const char *use);

// hazard.c. The sentence starts with "Thread (1,0,0) of block (2,0,0) ", and the format goes on.
// Only the first of each kind on each line is kept. warp_fail also ends the launch, and is false.
G_GNUC_PRINTF(5, 6)
void warp_report(struct warp *warp, const struct instruction *instruction, uint32_t lane,
                 enum hazard_kind kind, const char *format, ...);
G_GNUC_PRINTF(5, 6)
bool warp_fail(struct warp *warp, const struct instruction *instruction, uint32_t lane,
               enum hazard_kind kind, const char *format, ...);

#endif
