#include "grader/grading/timing.h"

#include <math.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/grading/large.h"
#include "grader/grading/samples.h"

enum { SPOT_CHECKS = 16 };
static const double longest_ideal_s = 0.02; // at the roof, so that a slow card gets a smaller case

// Both sides run in the same buffers, so that neither gets the better addresses.
struct timing {
    struct task_result *result;
    struct device *device;
    struct rig *rig;
    struct trial *student, *reference;
    struct problem problem;
    device_address held; // the student's output, while the reference makes its own
    GError *failure;
};

// There has to be room for the scratch memory that the submission is allowed.
static bool choose_problem(struct timing *timing, const struct spec_task *spec) {
    const struct card *card = &timing->device->card;
    const uint64_t free_bytes = gpu_free_bytes(timing->device);
    for (const struct spec_case *shape = spec->timed; shape->group; shape++) {
        struct problem *problem = &timing->problem;
        *problem = problem_new(spec, shape, 0);
        const struct work work = problem_work(problem, card);
        const struct roofline roofs = roofline_of(card, &work, card->clock_mhz);
        const uint64_t needed_bytes =
            2 * problem_bytes(problem) + large_output_bytes(problem) + GRADED_SCRATCH_LIMIT_BYTES;
        if (needed_bytes <= free_bytes &&
            (roofline_seconds(&roofs) <= longest_ideal_s || !shape[1].group))
            return true;
    }
    return fail(&timing->failure, "the GPU has only %s free, too little to time this task",
                text_si((double)free_bytes, "B").text);
}

static bool allocate(struct timing *timing) {
    struct device *device = timing->device;
    return (problem_allocate(&timing->problem, device) == DEVICE_OK &&
            device->ops->allocate(&timing->held, device, large_output_bytes(&timing->problem),
                                  MEMORY_DEVICE, "") == DEVICE_OK) ||
           fail(&timing->failure, "cannot make the timed inputs: %s", device->problem);
}

// The reference stands in for the oracle, which would take a minute at this size.
static bool reference_agrees_with_oracle(struct timing *timing, size_t index) {
    const struct device_array output = large_output(&timing->problem);
    const double got = large_fetch(&timing->problem, output.address, index);
    const struct spec_answer answer = problem_answer(&timing->problem, index);
    return fabs(got - answer.value) <= answer.tolerance ||
           fail(&timing->failure, "on this GPU the reference gives %.9g for element %zu, not %.9g",
                got, index, answer.value);
}

static void explain_differences(struct timing *timing, struct differences differences) {
    const struct spec_argument *output = &timing->problem.call.arguments[timing->problem.output];
    const uint64_t element = large_fetch_bits(&timing->problem, timing->held, differences.first);
    g_autofree char *name = element_name(output, differences.first);
    g_autofree char *share =
        g_strdup_printf("At the timed size, %s of the %s elements of `%s` are",
                        text_count((double)differences.count).text,
                        text_count((double)argument_count(output)).text, output->name);
    if (is_poison(&element, 0, output->precision))
        findings_add(
            timing->student->findings, FINDING_UNWRITTEN_OUTPUT, NOWHERE,
            "%s not right, and %s is never written. Look for a grid that stops growing, or "
            "an index that overflows.",
            share, name);
    else
        findings_add(timing->student->findings, FINDING_WRONG_RESULT, NOWHERE,
                     "%s wrong: %s is %.9g and should be %.9g. Look for an index that overflows, "
                     "blocks that depend on each other, or anything kept from an earlier call.",
                     share, name, number_load(&element, 0, output->precision),
                     problem_answer(&timing->problem, differences.first).value);
}

static bool outputs_agree(struct timing *timing, size_t spot_checks) {
    const struct device_array output = large_output(&timing->problem);
    struct differences differences;
    if (rig_compare_arrays(&differences, timing->rig, output, timing->held) != DEVICE_OK)
        return fail(&timing->failure, "cannot check the output: %s", timing->device->problem);
    for (size_t i = 0; i < MIN(spot_checks, output.count); i++)
        if (!reference_agrees_with_oracle(timing, random_bits(0, i) % output.count))
            return false;
    if (differences.count > 0 && reference_agrees_with_oracle(timing, differences.first))
        explain_differences(timing, differences);
    return differences.count == 0;
}

// The student goes first, so that the answer is nowhere on the device while its kernels run.
// With NULL readings this is the warm-up.
static bool run_pair(struct reading *student, struct reading *reference, struct timing *timing,
                     uint64_t key) {
    struct problem *problem = &timing->problem;
    large_generate(problem, timing->rig, key);
    if (!large_run(student, timing->student, timing->rig, problem))
        return false;
    timing->device->ops->copy(timing->device, timing->held, problem->buffers[problem->output],
                              large_output_bytes(problem));
    return large_memory_is_intact(timing->student->findings, timing->rig, problem) &&
           large_run(reference, timing->reference, timing->rig, problem) &&
           outputs_agree(timing, student ? 0 : SPOT_CHECKS);
}

static bool take_samples(struct samples *samples, struct timing *timing, uint64_t key) {
    if (!run_pair(NULL, NULL, timing, random_bits(key, MOST_PAIRS)))
        return false;
    const gint64 start_us = g_get_monotonic_time();
    do {
        struct reading student, reference;
        if (!run_pair(&student, &reference, timing, random_bits(key, samples->pairs)))
            return false;
        samples->time_s[samples->pairs] = student.time_s;
        samples->reference_time_s[samples->pairs] = reference.time_s;
        samples->clock_mhz[samples->pairs++] = student.clock_mhz;
    } while (!samples_suffice(samples, &timing->result->rubric,
                              (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC));
    return true;
}

// It was right in every checked case, so here it is slow, not stuck.
static void explain_failure(struct timing *timing) {
    struct task_result *result = timing->result;
    if (timing->device->ops->finish(timing->device) != DEVICE_TIMEOUT) {
        move_findings(result, timing->student->findings, &timing->problem);
        return;
    }
    result->speed.state = SPEED_TIMED_OUT;
    findings_add(&result->findings, FINDING_TOO_SLOW, NOWHERE,
                 "With %s the kernels had not finished after %d s, where the reference needs "
                 "milliseconds.",
                 result->speed.shape, GPU_WAIT_LIMIT_S);
}

bool time_submission(struct grading *grading, struct rig *rig, struct trial *student,
                     struct trial *reference, GError **error) {
    struct task_result *result = &grading->result;
    struct timing timing = {result, student->device, rig, student, .reference = reference};
    if (choose_problem(&timing, grading->task->spec) && allocate(&timing)) {
        g_autofree char *shape = problem_describe(&timing.problem);
        text_copy(result->speed.shape, sizeof result->speed.shape, shape);
        const struct work work = problem_work(&timing.problem, grading->card);
        result->speed.results = (double)large_output(&timing.problem).count;
        struct samples samples = {0};
        if (take_samples(&samples, &timing, ~grading->grader->conditions.seed))
            judge_speed(result, &samples, &work, grading->card);
        else if (student->findings->count > 0)
            explain_failure(&timing);
        else if (!timing.failure)
            fail_for_reference(&timing.failure, grading->task, reference->findings);
    }
    if (timing.failure)
        g_propagate_error(error, timing.failure);
    return !timing.failure;
}
