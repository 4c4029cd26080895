// Declares a loaded PTX module: the addresses of its variables, and its kernels. Each kernel is
// decoded when it is first launched.
#ifndef GRADER_SIM_MODULE_H
#define GRADER_SIM_MODULE_H

#include "grader/ptx/syntax.h"
#include "grader/sim/code.h"
#include "grader/sim/memory/heap.h"

struct module {
    const struct ptx_module *ptx;
    GHashTable *addresses; // maps each global or constant ptx_variable to its device_address
    GHashTable *kernels;   // maps a ptx_function to its struct kernel
};

struct kernel {
    const struct module *module;
    const struct ptx_function *source;
    struct sim_program *program;
};

// Allocates and initialises a module's variables in `heap`. Returns NULL if they do not fit.
struct module *module_load(const struct ptx_module *ptx, struct heap *heap);
void module_free(void *memory);
// Returns the module's kernel with this name, or NULL if there is none.
struct kernel *module_kernel(struct module *module, const char *name);
// Returns a variable's device address, or 0 if the variable has no memory in the simulator (an
// extern variable or a texture).
device_address module_address(const struct module *module, const struct ptx_variable *variable);

// Returns a variable's name as written in the source, in backquotes. The caller frees it.
char *variable_label(const char *symbol);

// Decodes a kernel and the functions that it can call (in decode/program.c). Returns NULL if the
// result would take more than `limit_bytes`.
struct sim_program *decode_program(const struct module *module, const struct ptx_function *kernel,
                                   size_t limit_bytes);
void free_program(struct sim_program *program);

#endif
