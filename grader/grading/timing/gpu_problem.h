// Runs a problem that is too large for the host. Its inputs are made and checked on the GPU.
#ifndef GRADER_GRADING_TIMING_GPU_PROBLEM_H
#define GRADER_GRADING_TIMING_GPU_PROBLEM_H

#include "grader/gpu/rig.h"
#include "grader/grading/check/running_program.h"

struct device_array gpu_problem_output(const struct problem *problem);

// Draws new values for the inputs, and fills their buffers.
void gpu_problem_generate(struct problem *problem, struct rig *rig, uint64_t key);

// Fills each output with NaNs, so that an element that is never written can be found. A buffer that
// is changed in place gets its input values.
void gpu_problem_reset_outputs(const struct problem *problem, struct rig *rig);

// Resets the outputs, calls the program's function, and times the work that it queues. Returns
// false if the program has any finding. With a NULL reading the run is an untimed warm-up, which
// leaves the stream open because a kernel's first launch may have to wait for it.
bool gpu_problem_run(struct reading *reading, struct running_program *running, struct rig *rig,
                     const struct problem *problem);

// Adds a finding for each input and guard zone that has changed. Returns false if the list then
// has any finding.
bool gpu_problem_is_intact(struct findings *findings, struct rig *rig,
                           const struct problem *problem);

// Downloads one element of an array that has the output's type, into the result's first bytes.
uint64_t gpu_problem_element_bits(const struct problem *problem, device_address array,
                                  size_t index);

#endif
