#include "grader/grading/timing/gpu_problem.h"

#include "grader/grading/check/diagnosis.h"

static struct device_array array_of(const struct problem *problem, int index) {
    const struct spec_argument *argument = &problem->call.arguments[index];
    return (struct device_array){problem->buffers[index], argument_count(argument),
                                 argument->precision};
}

struct device_array gpu_problem_output(const struct problem *problem) {
    return array_of(problem, problem->call.output);
}

// A lab's own generator runs on the host.
static void generate(const struct problem *problem, struct rig *rig, int input) {
    if (problem->call.arguments[input].generate)
        problem_upload(problem, input, SIZE_MAX);
    else
        rig_generate(rig, array_of(problem, input), problem->call.arguments[input].values);
}

void gpu_problem_generate(struct problem *problem, struct rig *rig, uint64_t key) {
    problem_draw(problem, key);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++)
        if (problem->call.arguments[i].kind == ARGUMENT_INPUT)
            generate(problem, rig, i);
}

void gpu_problem_reset_outputs(const struct problem *problem, struct rig *rig) {
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++) {
        const struct spec_argument *argument = &problem->call.arguments[i];
        if (argument->kind == ARGUMENT_OUTPUT)
            problem->device->ops->poison(problem->device, problem->buffers[i],
                                         argument_bytes(argument));
        else if (argument->kind == ARGUMENT_IN_PLACE)
            generate(problem, rig, i);
    }
}

bool gpu_problem_run(struct reading *reading, struct running_program *running, struct rig *rig,
                     const struct problem *problem) {
    gpu_problem_reset_outputs(problem, rig);
    if (!running_program_call(running, problem))
        return false;
    if (!reading)
        return running_program_run(running) && running->findings->count == 0;
    rig_start(rig);
    server_run_queue(running->server);
    return running_program_check(running, rig_stop(reading, rig)) && running->findings->count == 0;
}

static void check_input(struct findings *findings, struct rig *rig, const struct problem *problem,
                        int index) {
    const struct spec_argument *input = &problem->call.arguments[index];
    if (input->generate) {
        g_autofree void *values = g_malloc(argument_bytes(input));
        if (problem->device->ops->download(values, problem->device, problem->buffers[index],
                                           argument_bytes(input)) == DEVICE_OK)
            diagnose_input(findings, input, values);
        return;
    }
    struct differences changes = {0};
    rig_compare_with_stream(&changes, rig, array_of(problem, index), input->values);
    if (changes.count > 0)
        explain_changed_input(findings, input, changes.count, changes.first);
}

bool gpu_problem_is_intact(struct findings *findings, struct rig *rig,
                           const struct problem *problem) {
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++)
        if (problem->call.arguments[i].kind == ARGUMENT_INPUT)
            check_input(findings, rig, problem, i);
    problem_check_guards(findings, problem);
    return findings->count == 0;
}

uint64_t gpu_problem_element_bits(const struct problem *problem, device_address array,
                                  size_t index) {
    const size_t size_bytes = precision_bytes(gpu_problem_output(problem).precision);
    uint64_t bits = 0;
    problem->device->ops->download(&bits, problem->device, array + index * size_bytes, size_bytes);
    return bits;
}
