// The CUDA toolkit on this machine, and running its compiler.
#ifndef GRADER_TOOLCHAIN_TOOLCHAIN_H
#define GRADER_TOOLCHAIN_TOOLCHAIN_H

#include "grader/process/process.h"

enum { COMPILE_LIMIT_S = 60, COMPILE_LIMIT_GIB = 4 }; // CPU time and memory of each of its programs

// All the limits of a confined compiler. No other step of grading needs more.
extern const struct process_limits compiler_limits;

// Lists end with NULL.
struct toolchain {
    char *nvcc;
    char *root;    // holds bin/nvcc
    char *version; // "13.0.88"
    int major_version;
    char *identity;         // differs between any two toolchains that may compile differently
    char **readable;        // what a confined process may read and run
    char **hidden;          // what it may not, wherever that lies
    char **library_folders; // prefixes of the headers that are not the user's own
};

// Takes $PEAKLAB_NVCC, or else the nvcc on PATH, in the kit's .deps/ or in /usr/local/cuda.
struct toolchain *toolchain_find(GError **error);
void toolchain_free(struct toolchain *toolchain);

// Closes one more file or folder to confined processes.
void toolchain_hide(struct toolchain *toolchain, const char *path);

bool toolchain_has_target(const struct toolchain *toolchain, int capability);

// A program that comes with the toolkit, or NULL.
char *toolchain_program(const struct toolchain *toolchain, const char *name);

struct compiler_run {
    const char *folder;           // its working folder
    const char *const *arguments; // after "nvcc"
    bool confined;                // then it reads only the toolchain and `folder`
};

// What nvcc printed, or NULL if it could not be started.
char *toolchain_run(struct process *ended, const struct toolchain *toolchain,
                    const struct compiler_run *run, GError **error);

// Compiles sources of the kit's own, for which any complaint is a failure. In `arguments` the kit
// is the folder kit/, which is also on the include path.
bool toolchain_build(const struct toolchain *toolchain, const char *folder,
                     const char *const *arguments, GError **error);

// nvcc passes paths through a shell, so it is only ever given plain names: links made by this.
bool link_into(const char *folder, const char *name, const char *target, GError **error);

#endif
