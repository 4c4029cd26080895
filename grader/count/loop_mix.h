// Summarises the instructions of a kernel's hot loop, for `peaklab asm`.
#ifndef GRADER_COUNT_LOOP_MIX_H
#define GRADER_COUNT_LOOP_MIX_H

#include "grader/sass/sass.h"

// Returns a sentence with the instruction mix of the longest inner loop in a kernel's SASS, or NULL
// if it has no loop. That is nearly always the unrolled loop in which the kernel spends its time.
char *describe_loop_mix(const GArray *code);

#endif
