// Turns what a failed nvcc printed into findings.
#ifndef GRADER_TOOLCHAIN_DIAGNOSTICS_H
#define GRADER_TOOLCHAIN_DIAGNOSTICS_H

#include "grader/toolchain/compile.h"

// Adds at least one finding that explains the failed build. Call it only after the machine has been
// ruled out as the cause.
void diagnose_build(struct findings *findings, const char *log, const struct process *ended,
                    const char *folder, const struct build *build);

#endif
