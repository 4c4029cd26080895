// Holds the constants of the time model. Each is a property of a card, and none belongs to a
// kernel. common/timings.ini gives their values, and says where each comes from.
#ifndef GRADER_PREDICTION_MACHINE_H
#define GRADER_PREDICTION_MACHINE_H

#include "common/card.h"

// Lists the constants, so that one list makes both the struct's members and the file's keys. Times
// are in SM cycles unless their name says otherwise.
#define MACHINE_CONSTANTS(X)                                                                       \
    X(l1_latency)                                                                                  \
    X(shared_latency)                                                                              \
    X(constant_latency)                                                                            \
    X(special_latency)                                                                             \
    X(fp64_latency)                                                                                \
    X(product_latency)                                                                             \
    X(bulk_latency)                                                                                \
    X(barrier_latency)                                                                             \
    X(remote_latency)                                                                              \
    X(remote_sector_cycles)                                                                        \
    X(remote_message_cycles)                                                                       \
    X(cluster_barrier_latency)                                                                     \
    X(poll_latency)                                                                                \
    X(poll_line_cost)                                                                              \
    X(poll_fence_cycles)                                                                           \
    X(other_poller_cycles)                                                                         \
    X(fence_cycles)                                                                                \
    X(shared_pass_cycles)                                                                          \
    X(shuffle_cycles)                                                                              \
    X(constant_cycles)                                                                             \
    X(match_cycles)                                                                                \
    X(reduce_cycles)                                                                               \
    X(l1_lines_per_cycle)                                                                          \
    X(shared_request_cycles)                                                                       \
    X(swap_cycles)                                                                                 \
    X(swap_latency)                                                                                \
    X(mma_share)                                                                                   \
    X(least_product_cycles)                                                                        \
    X(barrier_cycles)                                                                              \
    X(branch_cycles)                                                                               \
    X(wide_issue_cycles)                                                                           \
    X(unit_queue_cycles)                                                                           \
    X(global_request_cycles)                                                                       \
    X(copy_pass_share)                                                                             \
    X(store_merge_lines)                                                                           \
    X(store_merge_instructions)                                                                    \
    X(store_unmerged_share)                                                                        \
    X(uniform_cache_lines)                                                                         \
    X(uniform_miss_cycles)                                                                         \
    X(l1_kib)                                                                                      \
    X(sm_read_bytes_per_cycle)                                                                     \
    X(sm_write_bytes_per_cycle)                                                                    \
    X(l2_latency)                                                                                  \
    X(l2_read_bytes_per_cycle)                                                                     \
    X(l2_read_lines_per_cycle)                                                                     \
    X(l2_write_lines_per_cycle)                                                                    \
    X(l2_write_sectors_per_cycle)                                                                  \
    X(l2_partial_sectors_per_cycle)                                                                \
    X(l2_bytes_per_sm_cycle)                                                                       \
    X(l2_shared_bytes_per_cycle)                                                                   \
    X(l2_usable_share)                                                                             \
    X(atomic_sectors_per_cycle)                                                                    \
    X(same_address_cycles)                                                                         \
    X(same_line_cycles)                                                                            \
    X(same_integer_cycles)                                                                         \
    X(atomic_units)                                                                                \
    X(atomic_backlog_cycles)                                                                       \
    X(dram_latency)                                                                                \
    X(latency_spread)                                                                              \
    X(dram_tail_share)                                                                             \
    X(dram_tail_latency)                                                                           \
    X(dram_read_share)                                                                             \
    X(dram_write_share)                                                                            \
    X(dram_turn_share)                                                                             \
    X(dram_atom_bytes)                                                                             \
    X(dram_row_bytes)                                                                              \
    X(dram_loaded_latency)                                                                         \
    X(dram_turn_latency)                                                                           \
    X(dram_turn_loaded_latency)                                                                    \
    X(dram_most_busy)                                                                              \
    X(dram_window_cycles)                                                                          \
    X(dram_follower_share)                                                                         \
    X(l2_burst_cycles)                                                                             \
    X(dram_burst_cycles)                                                                           \
    X(write_back_cycles)                                                                           \
    X(block_start_cycles)                                                                          \
    X(block_turn_cycles)                                                                           \
    X(warp_start_cycles)                                                                           \
    X(next_launch_us)                                                                              \
    X(launch_us)

struct machine {
    struct card card;
#define DECLARE(name) double name;
    MACHINE_CONSTANTS(DECLARE)
#undef DECLARE
};

// Returns whether the constants of this card's architecture were measured for the model.
bool machine_is_measured(const struct card *card);

// Reads the constants of a card's architecture.
bool machine_read(struct machine *out, const struct card *card, GError **error);

// Returns a text that differs between any two machines that can give different predictions.
char *machine_describe(const struct machine *machine);

// Multiplies all the rates of L2.
void machine_scale_l2(struct machine *machine, double scale);

// Returns the sectors of a cache line that DRAM moves when these are needed, as a bit for each.
static inline unsigned machine_whole_atoms(const struct machine *machine, unsigned sectors) {
    const unsigned neighbours = (sectors & 5) << 1 | (sectors & 10) >> 1;
    return machine->dram_atom_bytes > SECTOR_BYTES ? sectors | neighbours : sectors;
}

// Returns the time in seconds of a fill, or of a copy within the card's memory, after other work.
double machine_move_seconds(const struct machine *machine, double read_bytes, double written_bytes);

#endif
