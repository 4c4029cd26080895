// Runs a record kernel on the GPU: checks its small cases, and then times each of its rows.
#ifndef GRADER_BENCH_GPU_RUN_H
#define GRADER_BENCH_GPU_RUN_H

#include "grader/bench/result.h"
#include "grader/gpu/locked_gpu.h"
#include "grader/grading/stages/grader.h"

// Checks and times one record kernel. Returns false only if the kit or the machine failed.
bool record_run_on_gpu(struct record_result *result, const struct locked_gpu *gpu,
                       const struct grader *grader, GError **error);

#endif
