// Gives the price of each instruction: what one thread adds to the simulator's counts by executing
// it. The `measure` command applies these prices on a real GPU, so that it counts as `count` does.
#ifndef GRADER_SIM_PRICE_H
#define GRADER_SIM_PRICE_H

#include "common/number.h"
#include "grader/ptx/syntax.h"

struct price {
    uint32_t flops[PRECISION_COUNT];
    uint32_t tensor_flops;
    uint32_t loaded_bytes, stored_bytes; // in global memory
    bool if_global;   // the address is generic: count the bytes only if it is global
    bool is_unpriced; // the simulator does not know the instruction, or its size in bytes
};

// Prices every function that the module's kernels can reach. Returns a table that maps each
// ptx_function to an array with one price for each of its instructions.
GHashTable *sim_prices(const struct ptx_module *ptx);

#endif
