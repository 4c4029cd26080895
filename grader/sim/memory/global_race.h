// Finds races in global memory within one launch.
//
// Most launches never touch a byte twice if they write it, so at first nothing is kept but a copy
// of each page that is written. Once a byte is both written and touched again, the pages are put
// back, and the launch starts again with that allocation *watched*: its accesses are then stamped
// and checked. A launch with a race starts again on one host thread, so that its results and its
// findings are the same on every run.
#ifndef GRADER_SIM_MEMORY_GLOBAL_RACE_H
#define GRADER_SIM_MEMORY_GLOBAL_RACE_H

#include "grader/sim/memory/access.h"
#include "grader/sim/memory/heap.h"

// Only this much at the start of an allocation is watched, since its stamps take 9 times the room.
enum { WATCHED_BYTES = 8 << 20 };

// Checks these lanes of an access, which lie in `allocation`, just before they take effect. Does
// nothing unless the allocation is watched. Returns false if the host thread has to stop.
bool global_race_check(struct warp *warp, const struct access *access,
                       struct allocation *allocation, uint32_t lanes);

// Notes that an access has touched a byte for a second time, and that one of the two was a write.
// Returns false if the host thread has to stop.
bool global_race_suspect(struct warp *warp, const struct access *access,
                         struct allocation *allocation);

#endif
