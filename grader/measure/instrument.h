// Rewrites PTX so that its kernels add up their own work, in the tap's array, as they run.
//
// Each basic block adds the price of its instructions times the threads that run it. An instruction
// with a guard or a generic address is counted by itself, since that depends on the thread.
#ifndef GRADER_MEASURE_INSTRUMENT_H
#define GRADER_MEASURE_INSTRUMENT_H

#include "grader/ptx/ptx.h"

// `ptx` is `text`, parsed. `resources` is as in a program: each kernel is held to the registers
// that it had, so that it can be launched in the same shapes.
char *instrument_ptx(const char *text, const struct ptx_module *ptx, GHashTable *resources);

#endif
