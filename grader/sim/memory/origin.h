// Which shared variable an access was meant for, so that a stray one can be blamed on the right
// one.
#ifndef GRADER_SIM_MEMORY_ORIGIN_H
#define GRADER_SIM_MEMORY_ORIGIN_H

#include "grader/sim/code.h"

// The shared variable from which the instruction's address was worked out. NULL if that can be any
// of several, or if the address came from memory or from a caller. It reads the whole function, so
// it is for use after a fault.
const struct ptx_variable *shared_origin(const struct sim_program *program,
                                         const struct instruction *instruction);

#endif
