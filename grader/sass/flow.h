// Cuts a kernel's SASS into basic blocks, and links them into a control-flow graph.
#ifndef GRADER_SASS_FLOW_H
#define GRADER_SASS_FLOW_H

#include "grader/sass/sass.h"

struct basic_block {
    uint32_t first, end; // its instructions
    uint32_t successor_count;
    uint32_t successors[2]; // the number of blocks stands for the kernel's end
};

// Returns an array of the basic blocks that the kernel can reach, with its entry first. A function
// gets a copy of its blocks for each call, so that a path always returns to where it was called
// from.
GArray *flow_of(const GArray *code);

#endif
