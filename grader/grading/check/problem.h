// A problem is one test case of a task, with its random input values and its buffers on a device.
#ifndef GRADER_GRADING_CHECK_PROBLEM_H
#define GRADER_GRADING_CHECK_PROBLEM_H

#include "common/roofline.h"
#include "grader/device/device.h"
#include "grader/findings/finding.h"
#include "grader/grading/spec.h"

struct problem {
    const struct spec_task *spec;
    const struct spec_case *shape;
    struct spec_call
        call; // its `output` is the first, unless problem_for_output has chosen another
    struct device *device;
    device_address buffers[SPEC_MAX_ARGUMENTS]; // 0 for an argument that is not a buffer
    struct spec_answer
        *answers[SPEC_MAX_ARGUMENTS]; // of each output, once problem_solve has run an array oracle
};

// Returns the problem for a case. The key chooses the input values and never the shape.
struct problem problem_new(const struct spec_task *spec, const struct spec_case *shape,
                           uint64_t key);
// Chooses new input values. The sizes stay the same, so the buffers can be kept.
void problem_draw(struct problem *problem, uint64_t key);

size_t argument_count(const struct spec_argument *argument); // of elements; 0 if not a buffer
size_t argument_bytes(const struct spec_argument *argument);
uint64_t problem_bytes(const struct problem *problem);
// Returns the least work that the problem needs.
struct work problem_work(const struct problem *problem, const struct card *card);
uint64_t problem_input_bytes(const struct problem *problem);
double problem_results(const struct problem *problem); // the elements of all the outputs

// Returns a view of the problem in which the functions below speak of this output.
struct problem problem_for_output(const struct problem *problem, int output);
// Works out the inputs for the oracle, and runs the spec's array oracle if it has one.
// problem_release frees both.
void problem_solve(struct problem *problem);
// Returns whether problem_answer can be called.
bool problem_has_answers(const struct problem *problem);
struct spec_answer problem_answer(const struct problem *problem, size_t index);
// Returns the answer to hold `value` to. Where an exact one is missed, it allows for rounding.
struct spec_answer problem_answer_for(const struct problem *problem, size_t index, double value);

// Returns whether `value` is within the tolerance of the answer for element `index`. NaN never is.
bool problem_accepts(const struct problem *problem, size_t index, double value);
const struct spec_argument *problem_output(const struct problem *problem);

// Returns the problem's sizes as text, such as "rows = 31, cols = 33".
char *problem_describe(const struct problem *problem);
// Returns the name of an element, such as "out[3][7]", or "a[12]" in a vector.
char *element_name(const struct spec_argument *argument, size_t index);

// Allocates the buffers, with every bit set (poisoned). If the device does not check bounds, each
// buffer also gets a poisoned guard zone on both sides.
enum device_status problem_allocate(struct problem *problem, struct device *device);
// Gives an input its values, as far as `most_bytes`.
enum device_status problem_upload(const struct problem *problem, int input, size_t most_bytes);
// Adds a finding if a guard zone was overwritten.
void problem_check_guards(struct findings *findings, const struct problem *problem);
void problem_release(struct problem *problem);

// Returns the first of the task's timed cases that is quick enough on this card, and leaves room
// for a copy of the output and for the scratch memory that a submission is allowed. NULL if none
// does.
const struct spec_case *timed_case_for(const struct spec_task *spec, const struct card *card,
                                       uint64_t free_bytes);
// Returns the timed case that is predicted for a card.
const struct spec_case *predicted_case(const struct spec_task *spec, const struct card *card);

#endif
