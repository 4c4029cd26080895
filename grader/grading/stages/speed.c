#include "grader/grading/stages/speed.h"

#include "common/failure.h"
#include "common/text.h"
#include "grader/grading/timing/gpu_problem.h"
#include "grader/grading/timing/paired_timing.h"

static const double longest_ideal_s = 0.02; // at the roof, so that a slow card gets a smaller case

// Chooses the first of the task's timed cases that is quick enough on this card, and leaves room
// for the scratch memory that a submission is allowed.
static bool choose_problem(struct paired_timing *timing, const struct spec_task *spec,
                           GError **error) {
    struct device *device = timing->candidate->device;
    const struct card *card = &device->card;
    const uint64_t free_bytes = gpu_free_bytes(device);
    for (const struct spec_case *shape = spec->timed; shape->group; shape++) {
        const uint64_t timing_bytes = paired_timing_prepare(timing, spec, shape);
        const uint64_t scratch_bytes = problem_bytes(&timing->problem) + GRADED_SCRATCH_LIMIT_BYTES;
        const struct work work = problem_work(&timing->problem, card);
        const struct roofline roofs = roofline_of(card, &work, card->clock_mhz);
        const bool is_last = !shape[1].group;
        if (timing_bytes + scratch_bytes <= free_bytes &&
            (roofline_seconds(&roofs) <= longest_ideal_s || is_last))
            return true;
    }
    return fail(error, "the GPU has only %s free, too little to time this task",
                text_si((double)free_bytes, "B").text);
}

// Moves the findings of a submission that failed at the timed size into its result. One that ran
// out of time was right in every checked case, so it counts as slow and not as stuck.
static void explain_failure(struct task_result *result, struct paired_timing *timing) {
    struct device *device = timing->candidate->device;
    if (device->ops->finish(device) != DEVICE_TIMEOUT) {
        move_findings(result, timing->candidate->findings, &timing->problem);
        return;
    }
    result->speed.state = SPEED_TIMED_OUT;
    findings_add(&result->findings, FINDING_TOO_SLOW, NOWHERE,
                 "With %s the kernels had not finished after %d s, where the reference needs "
                 "milliseconds.",
                 result->speed.shape, GPU_WAIT_LIMIT_S);
}

bool time_submission(struct task_job *job, struct rig *rig, struct running_program *student,
                     struct running_program *reference, GError **error) {
    struct task_result *result = &job->result;
    struct paired_timing timing = {rig,
                                   student,
                                   {"the reference", .program = reference},
                                   CHECK_EXACT,
                                   .rubric = &result->rubric};
    if (!choose_problem(&timing, job->task->spec, error))
        return false;
    if (!paired_timing_allocate(&timing))
        return fail(error, "cannot make the timed inputs: %s", student->device->problem);
    g_autofree char *shape = problem_describe(&timing.problem);
    text_copy(result->speed.shape, sizeof result->speed.shape, shape);
    result->speed.results = (double)gpu_problem_output(&timing.problem).count;

    const struct work work = problem_work(&timing.problem, job->card);
    struct samples samples;
    if (paired_timing_run(&samples, &timing, ~job->grader->conditions.seed, error))
        judge_speed(result, &samples, &work, job->card);
    else if (student->findings->count > 0)
        explain_failure(result, &timing);
    else
        return false;
    return true;
}
