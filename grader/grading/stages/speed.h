// Times a submission against the reference on the GPU. docs/grading.md gives the method.
#ifndef GRADER_GRADING_STAGES_SPEED_H
#define GRADER_GRADING_STAGES_SPEED_H

#include "grader/gpu/rig.h"
#include "grader/grading/stages/stages.h"

// Sets result->speed, or adds the findings that make the submission wrong at the timed size.
bool time_submission(struct task_job *job, struct rig *rig, struct running_program *student,
                     struct running_program *reference, GError **error);

#endif
