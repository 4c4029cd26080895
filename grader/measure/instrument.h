// Rewrites PTX so that its kernels count their own FLOPs and bytes as they run. The totals go into
// an array that the tap (our wrapper around the CUDA runtime) reads.
//
// Each basic block adds the cost of its instructions times the threads that run it. An instruction
// with a guard or a generic address is counted by itself, since its cost depends on the thread.
// Each load and store also marks its sector in a map, and counts the sector if it was not marked.
#ifndef GRADER_MEASURE_INSTRUMENT_H
#define GRADER_MEASURE_INSTRUMENT_H

#include "grader/ptx/ptx.h"

// Returns `text` with the counting code added. `ptx` is `text`, parsed. `resources` maps a kernel's
// name to its kernel_resources: each kernel is limited to the registers that it had, so that it can
// be launched in the same shapes.
char *instrument_ptx(const char *text, const struct ptx_module *ptx, GHashTable *resources);

#endif
