#include "grader/grading/timing/gpu_problem.h"

#include "grader/grading/check/diagnosis.h"

static struct device_array array_of(const struct problem *problem, int index) {
    const struct spec_argument *argument = &problem->call.arguments[index];
    return (struct device_array){problem->buffers[index], argument_count(argument),
                                 argument->precision};
}

struct device_array gpu_problem_output(const struct problem *problem) {
    return array_of(problem, problem->output);
}

size_t gpu_problem_output_bytes(const struct problem *problem) {
    return argument_bytes(&problem->call.arguments[problem->output]);
}

void gpu_problem_generate(struct problem *problem, struct rig *rig, uint64_t key) {
    problem_draw(problem, key);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++)
        if (problem->call.arguments[i].kind == ARGUMENT_INPUT)
            rig_generate(rig, array_of(problem, i), problem->call.arguments[i].values);
}

void gpu_problem_poison_output(const struct problem *problem) {
    problem->device->ops->poison(problem->device, problem->buffers[problem->output],
                                 gpu_problem_output_bytes(problem));
}

bool gpu_problem_run(struct reading *reading, struct running_program *running, struct rig *rig,
                     const struct problem *problem) {
    gpu_problem_poison_output(problem);
    if (!running_program_call(running, problem))
        return false;
    if (!reading)
        return running_program_run(running) && running->findings->count == 0;
    rig_start(rig);
    server_run_queue(running->server);
    return running_program_check(running, rig_stop(reading, rig)) && running->findings->count == 0;
}

bool gpu_problem_is_intact(struct findings *findings, struct rig *rig,
                           const struct problem *problem) {
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++) {
        const struct spec_argument *input = &problem->call.arguments[i];
        struct differences changes = {0};
        if (input->kind == ARGUMENT_INPUT)
            rig_compare_with_stream(&changes, rig, array_of(problem, i), input->values);
        if (changes.count > 0)
            explain_changed_input(findings, input, changes.count, changes.first);
    }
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
