// Finds out how the blocks of a launch pass results on to each other, and what that waiting costs.
// An *item* is a piece of work that waits for the earlier items and then publishes its own result,
// such as a tile of a scan. Its *owner* is a block or a warp, which may take many items in turn.
#ifndef GRADER_PREDICTION_BLOCK_CHAIN_H
#define GRADER_PREDICTION_BLOCK_CHAIN_H

#include "grader/prediction/machine.h"

struct sampled_request;

enum chain_kind {
    CHAIN_NONE,
    CHAIN_SERIAL,    // an item publishes only after it has read the result of the item before
    CHAIN_LOOK_BACK, // an item publishes its own part first, and later items read that
};

// How each block of a launch waits for the earlier ones.
struct chain_wait {
    enum chain_kind kind;
    double items;             // that each owner takes
    uint32_t owners, pollers; // the warps of a block that publish after they poll, and that poll
    uint32_t flags, lines;    // that the widest polling request reads
    double fences;            // the most that one poller runs for an item
    bool polls_by_atomics;
};

// What one warp of the running block has done. It starts as all zeros.
struct chain_warp {
    uint32_t waits; // runs of polls with no store between them
    uint32_t fences;
    uint64_t last_published;
    bool is_waiting, is_owner;
};

enum { MOST_PUBLISHED = 256 };

// What one block has done.
struct chain_link {
    uint64_t published[MOST_PUBLISHED]; // the addresses of its first stores of a single value
    uint32_t published_count;
    struct chain_wait wait;
    bool publishes_early;
    bool awaits_previous; // it polled what the block before it published
    bool is_barrier;      // it polled a counter to which it had just added
};

// All zeros is the state before the first block. The blocks must be sampled in order.
struct block_chain {
    struct chain_link previous, running;
    uint32_t block_count, links, serial_links;
};

void chain_see_request(struct block_chain *chain, struct chain_warp *warp,
                       const struct sampled_request *request);
// Notes the end of a warp, which really runs `length_scale` times as long as what was seen of it.
void chain_end_warp(struct block_chain *chain, const struct chain_warp *warp, double length_scale);
void chain_end_block(struct block_chain *chain);

// Returns whether the blocks so far may form a chain, but are too few to show it.
bool chain_is_undecided(const struct block_chain *chain);

// Returns the way in which every sampled block depends on the one before it, if there is one.
struct chain_wait chain_wait_of(const struct block_chain *chain);

// Returns the cycles of a launch with that waiting. The launch has `blocks` blocks, of which
// `at_once` run together, and would take `cycles` if no block waited.
double chain_cycles(struct chain_wait wait, const struct machine *machine, double blocks,
                    double at_once, double cycles);

#endif
