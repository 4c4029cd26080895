// Defines one register of a warp. Its 32 values lie side by side, so that the compiler can
// vectorise a loop over them.
#ifndef GRADER_SIM_LANES_H
#define GRADER_SIM_LANES_H

#include <stdbool.h>
#include <stdint.h>

#include "common/card.h"

#define ALL_LANES UINT32_MAX

// Loops over the lanes whose bits are set in the mask `lanes`, lowest first.
#define EACH_LANE(lane, lanes)                                                                     \
    for (uint32_t lane##_left = (lanes), (lane) = 0;                                               \
         lane##_left && ((lane) = first_lane(lane##_left), true); lane##_left &= lane##_left - 1)

// VECTORIZED makes the compiler build a function twice, where it can. The loader picks the build
// with wider vectors and FMA if the processor has them.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) &&                \
    !defined(__SANITIZE_THREAD__)
#if __GNUC__ >= 12
#define VECTORIZED __attribute__((target_clones("default", "arch=x86-64-v3")))
#else
#define VECTORIZED __attribute__((target_clones("default", "fma")))
#endif
#else
#define VECTORIZED
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// How a register stores its values. A value of 16 bits or fewer is in the low bits of FORM_32, and
// the upper bits mean nothing.
enum form { FORM_32, FORM_64, FORM_PREDICATE };

struct instruction;

struct reg {
    uint32_t truth;                   // FORM_PREDICATE: a bit for each lane
    uint32_t suspect;                 // the lanes in which `unwritten` is not 0
    uint64_t ready;                   // the dependency-chain step at which the value is ready
    const struct instruction *origin; // the instruction that read the unwritten memory
    bool is_computed;                 // computed from an unwritten value, not just copied from one
    uint8_t unwritten[WARP_SIZE];     // a bit for each byte that comes from unwritten memory
    _Alignas(64) union {
        uint32_t u32[WARP_SIZE];
        int32_t s32[WARP_SIZE];
        float f32[WARP_SIZE];
        uint64_t u64[WARP_SIZE];
        int64_t s64[WARP_SIZE];
        double f64[WARP_SIZE];
    };
};

// Holds 1 << lane for each lane. A loop that reads this table vectorises, where a shift by a
// variable would not.
extern const uint32_t lane_bits[WARP_SIZE];

static inline uint32_t first_lane(uint32_t lanes) {
    return __builtin_ctz(lanes);
}

// Returns a mask of the lowest `count` lanes, or of all lanes if `count` is 32 or more.
static inline uint32_t first_lanes(uint32_t count) {
    return count >= WARP_SIZE ? ALL_LANES : (1U << count) - 1;
}

static inline uint32_t lane_count(uint32_t lanes) {
    return __builtin_popcount(lanes);
}

static inline bool has_lane(uint32_t lanes, uint32_t lane) {
    return lanes >> lane & 1;
}

static inline uint64_t reg_get(const struct reg *reg, enum form form, uint32_t lane) {
    if (form == FORM_32)
        return reg->u32[lane];
    return form == FORM_64 ? reg->u64[lane] : has_lane(reg->truth, lane);
}

static inline void reg_set(struct reg *reg, enum form form, uint32_t lane, uint64_t value) {
    if (form == FORM_32)
        reg->u32[lane] = (uint32_t)value;
    else if (form == FORM_64)
        reg->u64[lane] = value;
    else
        reg->truth = (reg->truth & ~lane_bits[lane]) | (uint32_t)(value & 1) << lane;
}

// Sets the given lanes of `reg` to `value`, and leaves the other lanes unchanged.
void reg_fill(struct reg *reg, enum form form, uint32_t lanes, uint64_t value);
// Copies the given lanes of `from` into `to`, and leaves the other lanes unchanged.
void reg_blend(struct reg *to, const struct reg *from, enum form form, uint32_t lanes);

// Allocates `count` zeroed registers, or returns NULL if there is no memory. Free them with free().
struct reg *regs_new(size_t count);

#endif
