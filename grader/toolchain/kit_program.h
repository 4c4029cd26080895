// The kit's own CUDA files, compiled by the user's nvcc when they are first needed, and cached.
#ifndef GRADER_TOOLCHAIN_KIT_PROGRAM_H
#define GRADER_TOOLCHAIN_KIT_PROGRAM_H

#include "grader/toolchain/compile.h"
#include "grader/toolchain/program.h"

// The kernels of the file at `relative`, with no host half. It may include any file of the kit by
// its path from the top, and is compiled again when one of those changes.
struct program *kit_kernels(const char *relative, int capability, const struct toolchain *toolchain,
                            GError **error);

// The folder that program_open reads such a file from. With an entry point it has a host half.
char *kit_build(const char *relative, const struct entry_point *entry, int capability,
                const struct toolchain *toolchain, GError **error);

// Compiles several such files side by side, so that kit_kernels finds them ready. Failures are
// left for it to report. NULL ends the list.
void kit_prepare_kernels(const char *const *relatives, int capability,
                         const struct toolchain *toolchain);

// Adds the path of the file, and of each file of the kit that it includes at any depth.
void kit_add_with_headers(GPtrArray *paths, const char *relative);

#endif
