// What is built once and kept: references, specs, the stand-in. It lives in $PEAKLAB_CACHE, or
// ~/.cache/peaklab, and may be deleted whenever no grader is running.
//
// An entry is a folder named after a hash of all that went into it, so it never goes stale. It
// appears whole or not at all, and graders that start together build it only once. It carries
// a checksum of its files, and is built again if they no longer match.
#ifndef GRADER_TOOLCHAIN_CACHE_H
#define GRADER_TOOLCHAIN_CACHE_H

#include <glib.h>
#include <stdbool.h>

struct cache_recipe {
    const char *name;
    const char *settings;       // whatever else the entry depends on
    const char *const *sources; // paths of the files that it depends on; NULL ends the list
    bool (*build)(const char *folder, const void *context, GError **error);
    const void *context;
};

// With no home to write in, this is a folder that lasts for the run.
char *cache_root(void);

// The entry's folder.
char *cache_entry(const struct cache_recipe *recipe, GError **error);

#endif
