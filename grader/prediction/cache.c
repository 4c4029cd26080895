#include "grader/prediction/cache.h"

#include "grader/sim/sample.h"

enum { WAYS = 8 };

struct cache cache_new(double size_bytes) {
    const uint32_t set_count = (uint32_t)CLAMP(size_bytes / CACHE_LINE_BYTES / WAYS, 1, 1 << 16);
    return (struct cache){g_new0(struct cache_line, (size_t)set_count * WAYS),
                          .set_count = set_count};
}

// The set comes from a hash, as on the hardware, so that a stride of a power of two is no worse
// than another.
struct cache_line *cache_use(struct cache *cache, uint64_t line) {
    const uint64_t hash = line * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    struct cache_line *set = &cache->lines[(hash * cache->set_count >> 32) * WAYS], *found = set;
    for (struct cache_line *way = set; way < set + WAYS && found->line != line; way++)
        if (way->line == line || way->last_use < found->last_use)
            found = way;
    if (found->line != line)
        *found = (struct cache_line){.line = line};
    found->last_use = ++cache->uses;
    return found;
}
