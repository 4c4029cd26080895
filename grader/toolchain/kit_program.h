// Compiles the kit's own CUDA files with the user's nvcc when they are first needed, and caches
// them.
#ifndef GRADER_TOOLCHAIN_KIT_PROGRAM_H
#define GRADER_TOOLCHAIN_KIT_PROGRAM_H

#include "grader/toolchain/compile.h"
#include "grader/toolchain/program.h"

// Returns the compiled kernels of the kit's file `relative`, with no host code. The file may
// include any file of the kit by its path from the root, and is compiled again when one of those
// changes.
struct program *kit_kernels(const char *relative, int capability, const struct toolchain *toolchain,
                            GError **error);

// Builds the kit's file `relative` if necessary, and returns the folder to pass to program_open.
// Host code is built only if `entry` is not NULL.
char *kit_build(const char *relative, const struct entry_point *entry, int capability,
                const struct toolchain *toolchain, GError **error);

// Compiles several of the kit's files in parallel, so that kit_kernels finds them in the cache.
// Ignores failures, which kit_kernels reports later. NULL ends the list.
void kit_prepare_kernels(const char *const *relatives, int capability,
                         const struct toolchain *toolchain);

// Adds to `paths` a file, and each header that it includes at any depth. As in the compiler, a
// header is looked for beside the file that includes it, and then below each root. NULL ends
// `roots`.
void add_with_headers(GPtrArray *paths, const char *path, const char *const *roots);
// Adds to `paths` the kit's file `relative`, and each file of the kit that it includes at any
// depth.
void kit_add_with_headers(GPtrArray *paths, const char *relative);

#endif
