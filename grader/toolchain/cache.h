// The cache of files that are built once and kept: references, specs and the stand-in runtime. It
// is in $PEAKLAB_CACHE or ~/.cache/peaklab, and may be deleted whenever no grader is running.
//
// An entry is a folder named after a hash of its sources and settings. It appears
// atomically, and graders that start together build it only once. It holds a checksum of its files,
// and is built again if they no longer match.
#ifndef GRADER_TOOLCHAIN_CACHE_H
#define GRADER_TOOLCHAIN_CACHE_H

#include <glib.h>
#include <stdbool.h>

// The inputs of a cache entry, and the function that builds it.
struct cache_recipe {
    const char *name;
    const char *settings;       // all that the entry depends on, other than `sources`
    const char *const *sources; // paths of the files that it depends on; NULL ends the list
    bool (*build)(const char *folder, const void *context, GError **error);
    const void *context;
};

// Returns the cache's folder. If that is not writable, returns the scratch root, which lasts only
// for this run.
char *cache_root(void);

// Returns the folder of the recipe's entry, and builds it first if it is missing or damaged.
char *cache_entry(const struct cache_recipe *recipe, GError **error);
// Reads a file of the recipe's entry, which must be `size_bytes` long, into `out`.
bool cache_read_struct(void *out, size_t size_bytes, const struct cache_recipe *recipe,
                       const char *name, GError **error);

#endif
