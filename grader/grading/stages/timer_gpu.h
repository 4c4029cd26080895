// Checks a student's timer on the GPU, with real clocks: its rate must agree with the grader's.
#ifndef GRADER_GRADING_STAGES_TIMER_GPU_H
#define GRADER_GRADING_STAGES_TIMER_GPU_H

#include "grader/grading/stages/stages.h"

bool check_timer_on_gpu(struct task_job *job, struct device *gpu, const struct program *program,
                        GError **error);

#endif
