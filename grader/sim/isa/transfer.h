// What loads, stores, atomics and copies share.
#ifndef GRADER_SIM_ISA_TRANSFER_H
#define GRADER_SIM_ISA_TRANSFER_H

#include "grader/sim/decode/decoder.h"
#include "grader/sim/memory/race.h"

// Takes the modifiers about caches and ordering. Returns whether a cache policy is the last
// operand.
bool take_memory_hints(struct decoder *decoder);
// Takes .v2 or the like and the type, and sets `type` and `bytes`. Returns the number of elements.
uint32_t take_shape(struct decoder *decoder);

// Marks what is unwritten in the element that starts `offset` bytes into what each lane has loaded.
void load_taint(struct warp *warp, const struct access *access, struct operand out,
                uint32_t offset);

// A request of an asynchronous copy to shared memory, or from it.
struct pending_copy {
    const struct instruction *instruction;
    struct shared_request request;
    uint32_t time;              // of its start
    uint32_t groups[WARP_SIZE]; // that each thread had committed by then
    uint32_t tracked;           // the lanes that an mbarrier has been given
};

// queue.c
struct pending_copy pending_copy_of(const struct warp *warp, const struct access *access);
// Appends, and charges the block for any length beyond `most`. Past its limit the launch fails.
void keep_copy(struct warp *warp, GArray *copies, uint32_t *most, const struct pending_copy *copy);
void queue_copy(struct warp *warp, int index, const struct access *access);
// Closes a group of the queue that the instruction's mode names.
bool execute_commit(struct warp *warp, const struct instruction *instruction, uint32_t lanes);
// Waits for that queue. The input, if there is one, is the number of groups that it leaves running.
bool execute_await(struct warp *warp, const struct instruction *wait, uint32_t lanes);

// copy.c. Sets what `store` will write, from `offset` on, to what `load` has read.
void pass_on(struct access *store, const struct access *load, uint32_t offset);

// bulk.c and mbarrier.c: what is left of the opcode after cp.async.bulk and cp.async.mbarrier
void decode_bulk_copy(struct decoder *decoder);
void decode_copy_arrival(struct decoder *decoder);

// mbarrier.c. NULL after a fault.
struct mbarrier *mbarrier_at(struct warp *warp, const struct instruction *instruction,
                             uint32_t lane, uint64_t address);
// The copy is complete for those who wait for the current phase.
void mbarrier_track(struct warp *warp, struct mbarrier *mbarrier, const struct pending_copy *copy);
void mbarrier_receive(struct warp *warp, struct mbarrier *mbarrier, int64_t bytes);

#endif
