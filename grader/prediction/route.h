// Finds the route through the SASS that matches the segments that a warp ran in the PTX.
#ifndef GRADER_PREDICTION_ROUTE_H
#define GRADER_PREDICTION_ROUTE_H

#include "grader/prediction/kernel_map.h"

// Set on a segment that a warp enters with other lanes than the segment before, after a divergent
// branch. The SASS has no edge for that step.
#define SEGMENT_AFTER_SWITCH (UINT32_C(1) << 31)

// One basic block on a route.
struct leg {
    uint32_t block;
    uint32_t end; // how many of the warp's segments have been matched after it
};

struct route {
    GArray *legs;
};

// Returns the route with the fewest mismatches, and among those the fewest instructions. That one
// uses the loops that are unrolled furthest and leaves out slow paths, as the GPU nearly always
// does. `segments` is an array of uint32_t.
struct route *route_find(const struct kernel_map *map, const GArray *segments);
void route_free(struct route *route);

#endif
