// One case of a task with its values drawn, and its buffers on a device.
#ifndef GRADER_GRADING_CHECK_PROBLEM_H
#define GRADER_GRADING_CHECK_PROBLEM_H

#include "common/roofline.h"
#include "grader/device/device.h"
#include "grader/findings/finding.h"
#include "grader/grading/spec.h"

struct problem {
    const struct spec_task *spec;
    const struct spec_case *shape;
    struct spec_call call;
    int output; // which argument it is
    struct device *device;
    device_address buffers[SPEC_MAX_ARGUMENTS]; // 0 for the other arguments
};

// The key chooses the values and never the shape, so it can be changed under the buffers.
struct problem problem_new(const struct spec_task *spec, const struct spec_case *shape,
                           uint64_t key);
void problem_draw(struct problem *problem, uint64_t key);

size_t argument_count(const struct spec_argument *argument); // of elements; 0 if it is no buffer
size_t argument_bytes(const struct spec_argument *argument);
uint64_t problem_bytes(const struct problem *problem);
struct work problem_work(const struct problem *problem, const struct card *card); // at the least
struct spec_answer problem_answer(const struct problem *problem, size_t index);

// "rows = 31, cols = 33"
char *problem_describe(const struct problem *problem);
// "out[3][7]", or "a[12]" in a vector
char *element_name(const struct spec_argument *argument, size_t index);

// The buffers start poisoned. Where the device does not check bounds, so do guard zones around
// them.
enum device_status problem_allocate(struct problem *problem, struct device *device);
void problem_check_guards(struct findings *findings, const struct problem *problem);
void problem_release(struct problem *problem);

#endif
