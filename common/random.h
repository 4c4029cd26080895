// Generates random numbers with no state: element i of a stream depends only on the stream's key
// and i. So the host and the GPU, which both compile this file, can each produce any element of any
// input without a copy, and an input can be checked for changes by producing it again.
#ifndef COMMON_RANDOM_H
#define COMMON_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define RANDOM_FUNCTION static inline __host__ __device__
#else
#define RANDOM_FUNCTION static inline
#endif

// Returns element `index` of the SplitMix64 sequence that starts at `key`. The result can also
// serve as a new key.
RANDOM_FUNCTION uint64_t random_bits(uint64_t key, uint64_t index) {
    uint64_t bits = key + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

// A stream of values k * step, with k a whole number drawn evenly from -limit, or from 0, to limit.
struct random_stream {
    uint64_t key;
    uint32_t limit; // below 2^31, unless the values are unsigned
    float step;     // a power of two
    bool is_unsigned;
    uint64_t ignored_bits; // of an index, which makes the stream repeat
};

RANDOM_FUNCTION double random_value(struct random_stream stream, uint64_t index) {
    const int64_t least = stream.is_unsigned ? 0 : -(int64_t)stream.limit;
    const uint64_t choices = (uint64_t)(stream.limit - least) + 1;
    const uint64_t bits = random_bits(stream.key, index & ~stream.ignored_bits);
    return (double)(least + (int64_t)((bits >> 32) * choices >> 32)) * stream.step;
}

#endif
