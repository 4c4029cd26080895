// Models a cache of 128-byte lines, each with four sectors, that replaces the least recently used.
#ifndef GRADER_PREDICTION_CACHE_H
#define GRADER_PREDICTION_CACHE_H

#include <stdint.h>

struct cache_line {
    uint64_t line;
    double ready; // the time at which its latest sectors arrive
    uint32_t last_use;
    uint8_t sectors, dirty_sectors; // a bit for each
};

struct cache {
    struct cache_line *lines;
    uint32_t set_count, uses;
};

struct cache cache_new(double size_bytes);
// Returns the entry of a line. If the line is absent, it takes over an entry, with no sectors.
struct cache_line *cache_use(struct cache *cache, uint64_t line);

#endif
