// The contents of a tensor map: how a tensor lies in global memory, and the box of it that one TMA
// copy moves. The fields are the arguments of cuTensorMapEncodeTiled, and the numbers are CUDA's.
#ifndef GRADER_DEVICE_TENSOR_MAP_H
#define GRADER_DEVICE_TENSOR_MAP_H

#include <stdint.h>

enum { TENSOR_MAP_BYTES = 128, TENSOR_MOST_AXES = 5 };

enum tensor_type {
    TENSOR_U8,
    TENSOR_U16,
    TENSOR_U32,
    TENSOR_S32,
    TENSOR_U64,
    TENSOR_S64,
    TENSOR_F16, // from here on, floating point
    TENSOR_F32,
    TENSOR_F64,
    TENSOR_BF16,
    TENSOR_F32_FTZ,
    TENSOR_TF32,
    TENSOR_TF32_FTZ,
    TENSOR_TYPE_COUNT
};

// Except for NONE, an interleave spans 8 << interleave bytes, and a swizzle 16 << swizzle bytes.
enum tensor_interleave { INTERLEAVE_NONE, INTERLEAVE_16B, INTERLEAVE_32B };
enum tensor_swizzle { SWIZZLE_NONE, SWIZZLE_32B, SWIZZLE_64B, SWIZZLE_128B };

// The layout of a tensor. Elements are adjacent along axis 0. Entries beyond the rank are unused.
struct tensor_layout {
    uint64_t address;
    uint64_t size[TENSOR_MOST_AXES];             // in elements
    uint64_t stride_bytes[TENSOR_MOST_AXES - 1]; // of axes 1 and up
    uint32_t box[TENSOR_MOST_AXES];              // in elements
    uint32_t step[TENSOR_MOST_AXES];             // the box takes every step-th element
    uint32_t rank;
    uint32_t type;           // an enum tensor_type
    uint32_t interleave;     // an enum tensor_interleave
    uint32_t swizzle;        // an enum tensor_swizzle
    uint32_t l2_promotion;   // 0 to 3; it changes only the speed
    uint32_t fills_with_nan; // what a load gives outside the tensor: NaN if 1, and zero if 0
};

static inline uint32_t tensor_element_bytes(enum tensor_type type) {
    static const uint8_t bytes[TENSOR_TYPE_COUNT] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
    return bytes[type];
}

// Returns a shared memory address after the swizzle, which XORs the index of a 16-byte piece within
// its span with the index of the 128-byte block that it lies in. A span of 16 changes nothing.
static inline uint32_t swizzled(uint32_t shared, uint32_t span_bytes) {
    return shared ^ (shared >> 3 & (span_bytes - 16));
}

#endif
