// What is known about a GPU: the facts of one card, and the rates and limits of its architecture.
#ifndef COMMON_CARD_H
#define COMMON_CARD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/number.h"

// Limits that every architecture from sm_75 on shares.
enum {
    OLDEST_CAPABILITY = 75,
    WARP_SIZE = 32,
    SECTOR_BYTES = 32,
    SHARED_BANKS = 32,
    BLOCK_MAX_THREADS = 1024,
    BLOCK_DEFAULT_SHARED_BYTES = 48 * 1024, // more takes cudaFuncSetAttribute
    SM_REGISTERS = 64 * 1024,
    KERNEL_MAX_PARAM_BYTES = 32764,
};

// A rate of 0 is unknown, or a unit that the card lacks. It is never replaced by a guess.
struct card {
    char name[128];
    int capability; // major * 10 + minor
    int sm_count;
    double clock_mhz;
    double tensor_clock_mhz; // what the listed tensor figures assume, if that is another clock
    double bandwidth_gbs;    // 10^9 bytes a second
    int bus_bits;
    uint64_t memory_bytes;
    uint64_t l2_bytes;
    bool lacks_tensor_cores; // although its architecture has them
    bool is_geforce;         // its tensor cores run at half rate when they add up in fp32

    int fmas_per_clock[PRECISION_COUNT]; // on one SM
    int tensor_flops_per_clock;          // on one SM: dense, fp16 inputs
    int bf16_fmas_per_clock;
    int fp64_tensor_flops_per_clock;
    int sm_max_threads;
    int sm_max_blocks;
    int sm_shared_bytes;
    int block_max_shared_bytes;
};

// Finds a card in the cards file at `path` by its name or an alias. Case, spaces, hyphens and
// a brand in front do not matter. The error for an unknown name lists the known ones.
bool card_find(struct card *out, const char *path, const char *name, GError **error);
// The same in several files, of which the first that has the card counts. NULL ends the list.
bool card_find_in(struct card *out, const char *const *paths, const char *name, GError **error);

// Sets what only a card's name can tell: lacks_tensor_cores and is_geforce.
void card_read_product_name(struct card *card);

// Sets the per-clock rates from card->capability.
void card_set_rates(struct card *card);
// The same for an SM's limits, which a real card reports itself. False if the capability is
// unknown.
bool card_set_limits(struct card *card);
char *card_known_capabilities(void); // "1.0, 1.3, ..."

// FLOPs a second with every FMA unit busy at that clock.
double card_peak_flops(const struct card *card, enum precision precision, double clock_mhz);
double card_peak_tensor_flops(const struct card *card, double clock_mhz);
// The tensor cores' rate on inputs of 1, 2 or 4 bytes, with sums of 32 bits, over that peak.
double card_tensor_speedup(const struct card *card, size_t input_bytes, bool is_integer);

#endif
