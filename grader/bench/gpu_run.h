// A record on the GPU: its small cases are checked, and then each of its rows is timed.
#ifndef GRADER_BENCH_GPU_RUN_H
#define GRADER_BENCH_GPU_RUN_H

#include "grader/bench/result.h"
#include "grader/gpu/locked_gpu.h"
#include "grader/grading/stages/grader.h"

// False is a failure of the kit or the machine.
bool record_run_on_gpu(struct record_result *result, const struct locked_gpu *gpu,
                       const struct grader *grader, GError **error);

#endif
