// Source files to a program: nvcc compiles them as they are, and links their host half against the
// stand-in runtime. program.h reads the result.
#ifndef GRADER_TOOLCHAIN_COMPILE_H
#define GRADER_TOOLCHAIN_COMPILE_H

#include "grader/findings/finding.h"
#include "grader/toolchain/toolchain.h"

// The functions that a task asks for. Lists end with NULL.
struct entry_point {
    char **names;
    char **declarations; // for messages
    char *stub;          // declares them, and defines peaklab_entry to call them
    bool is_plain_c;     // the stub and the submission are C, and not CUDA
    bool is_host_code;   // what the student writes runs on the host, and any kernel is given
};

// Lists end with NULL. All but `sources` may be NULL.
struct build {
    const char *const *sources; // paths of .cu, .cpp and .c files
    const char *const *include_folders;
    const char *const *macros; // NAME or NAME=VALUE
    int capability;
    const char *const *libraries; // names to link, for a measured or ordinary program
    bool measured;     // linked with the real runtime, behind the tap, instead of the stand-in
    bool ordinary;     // linked with the real runtime and nothing of the kit
    bool for_debugger; // host and device code unoptimised, with all that cuda-gdb needs
    bool kernels_only; // no host half is built
    // With an entry point this is a submission. Its compiler is confined, and sees only that file.
    const struct entry_point *entry;
    bool is_trusted; // it is no submission after all, and can have include folders
};

// The argument of nvcc's -gencode.
char *compile_target(int capability);

// If the source is at fault, this adds findings that say so and still returns true.
bool compile(struct findings *findings, const char *folder, const struct build *build,
             const struct toolchain *toolchain, GError **error);

#endif
