// Declares the device functions that the simulator itself provides, such as printf and malloc.
#ifndef GRADER_SIM_ISA_CALL_H
#define GRADER_SIM_ISA_CALL_H

#include "grader/sim/run/warp.h"

enum { BUILTIN_MOST_ARGUMENTS = 5 };

// One thread's call of a built-in function.
struct builtin_call {
    struct warp *warp;
    const struct instruction *instruction;
    uint32_t lane;
    uint64_t arguments[BUILTIN_MOST_ARGUMENTS];
    uint64_t result;
};

// A built-in function. `run` returns false after a fault.
struct builtin {
    const char *name;
    uint32_t argument_count;
    bool (*run)(struct builtin_call *call);
    bool is_ordered; // its result depends on earlier calls, from any block
};

// Returns the function that an instruction calls by name, or NULL.
const struct ptx_function *call_target(const struct instruction *instruction);

const struct builtin *find_builtin(const char *name);

// Reads a value at a generic address, for the calling thread. Returns false after a fault.
bool builtin_read(uint64_t *value, const struct builtin_call *call, uint64_t address,
                  uint32_t bytes);
// Appends to `text` at most `most` characters of the string at a generic address. Returns false
// after a fault.
bool builtin_read_text(GString *text, const struct builtin_call *call, uint64_t address,
                       size_t most);

bool builtin_printf(struct builtin_call *call);

#endif
