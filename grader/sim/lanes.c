// Fills, blends and allocates a warp's registers.
#include "grader/sim/lanes.h"

#include <stdlib.h>
#include <string.h>

#define FOUR_BITS(from) 1U << (from), 2U << (from), 4U << (from), 8U << (from)

const uint32_t lane_bits[WARP_SIZE] = {
    FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
    FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28),
};

VECTORIZED void reg_fill(struct reg *reg, enum form form, uint32_t lanes, uint64_t value) {
    if (form == FORM_PREDICATE) {
        reg->truth = value & 1 ? reg->truth | lanes : reg->truth & ~lanes;
    } else if (form == FORM_32) {
        for (int i = 0; i < WARP_SIZE; i++)
            reg->u32[i] ^= (reg->u32[i] ^ (uint32_t)value) & -(uint32_t) !!(lanes & lane_bits[i]);
    } else {
        for (int i = 0; i < WARP_SIZE; i++)
            reg->u64[i] ^= (reg->u64[i] ^ value) & -(uint64_t) !!(lanes & lane_bits[i]);
    }
}

VECTORIZED void reg_blend(struct reg *restrict to, const struct reg *restrict from, enum form form,
                          uint32_t lanes) {
    if (form == FORM_PREDICATE) {
        to->truth ^= (to->truth ^ from->truth) & lanes;
    } else if (form == FORM_32) {
        for (int i = 0; i < WARP_SIZE; i++)
            to->u32[i] ^= (to->u32[i] ^ from->u32[i]) & -(uint32_t) !!(lanes & lane_bits[i]);
    } else {
        for (int i = 0; i < WARP_SIZE; i++)
            to->u64[i] ^= (to->u64[i] ^ from->u64[i]) & -(uint64_t) !!(lanes & lane_bits[i]);
    }
}

struct reg *regs_new(size_t count) {
    const size_t size_bytes = MAX(count, 1) * sizeof(struct reg);
    struct reg *regs = aligned_alloc(_Alignof(struct reg), size_bytes);
    return regs ? memset(regs, 0, size_bytes) : NULL;
}
