// Explains why nvcc failed: with an error if the machine is to blame, and with findings if the
// source is.
#ifndef GRADER_TOOLCHAIN_DIAGNOSTICS_H
#define GRADER_TOOLCHAIN_DIAGNOSTICS_H

#include "grader/toolchain/compile.h"

// Fails if nvcc's exit status or log shows that the machine was at fault.
bool check_compiler_was_unhindered(const struct process *ended, const char *log, GError **error);

// Returns whether nvcc hit its limit on time, memory or file size.
bool compiler_met_limit(const struct process *ended, const char *log);

// Returns whether the log reports an error in the source itself. A crash, or an error in the
// toolchain's own files, does not count.
bool compiler_blames_source(const char *log);

// Adds at least one finding that explains the failed build. Call it only after the machine has been
// ruled out as the cause.
void diagnose_build(struct findings *findings, const char *log, const struct process *ended,
                    const char *folder, const struct build *build);

#endif
