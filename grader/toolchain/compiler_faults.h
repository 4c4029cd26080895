// Tells whether the machine or the source is to blame when nvcc fails.
#ifndef GRADER_TOOLCHAIN_COMPILER_FAULTS_H
#define GRADER_TOOLCHAIN_COMPILER_FAULTS_H

#include "grader/process/process.h"

// Fails if nvcc's exit status or log shows that the machine was at fault.
bool check_compiler_was_unhindered(const struct process *ended, const char *log, GError **error);

// Returns whether nvcc hit its limit on time, memory or file size.
bool compiler_met_limit(const struct process *ended, const char *log);

// Returns whether the log reports an error in the source itself. A crash, or an error in the
// toolchain's own files, does not count.
bool compiler_blames_source(const char *log);

#endif
