// Tells whether the machine or the source is to blame when nvcc fails.
#ifndef GRADER_TOOLCHAIN_COMPILER_FAULTS_H
#define GRADER_TOOLCHAIN_COMPILER_FAULTS_H

#include "grader/process/process.h"

// Fails if nvcc's end or its log shows that the machine was at fault.
bool check_compiler_was_unhindered(const struct process *ended, const char *log, GError **error);

// Returns whether nvcc ran out of time, of memory, or of the size that a file may have.
bool compiler_met_limit(const struct process *ended, const char *log);

// Returns whether the log has an error in the source itself, as opposed to none at all, a crash, or
// an error in the toolchain's own files.
bool compiler_blames_source(const char *log);

#endif
