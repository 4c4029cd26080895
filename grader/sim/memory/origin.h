// Finds the shared variable that an access was meant for, so that an out-of-bounds report can name
// it.
#ifndef GRADER_SIM_MEMORY_ORIGIN_H
#define GRADER_SIM_MEMORY_ORIGIN_H

#include "grader/sim/code.h"

// Returns the shared variable from which the instruction's address was computed. Returns NULL if
// several are possible, or if the address came from memory or from a caller. It scans the whole
// function, so call it only after a fault.
const struct ptx_variable *shared_origin(const struct sim_program *program,
                                         const struct instruction *instruction);

#endif
