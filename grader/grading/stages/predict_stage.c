// Predicts a correct submission's time at the timed size, and its ratio to the reference's.
#include "grader/grading/stages/stages.h"

#include "common/failure.h"
#include "common/text.h"
#include "grader/grading/stages/predict_task.h"

// The measured ratio is within this factor of the predicted one for about nine answers in ten.
// docs/prediction.md has the method. The factor for other architectures than Hopper is a guess.
static const double measured_spread = 1.3, unmeasured_spread = 2;

static void describe_case(struct predicted_speed *predicted, const struct task *task,
                          const struct card *card) {
    struct problem problem = problem_new(task->spec, predicted_case(task->spec, card), 0);
    g_autofree char *shape = problem_describe(&problem);
    text_copy(predicted->shape, sizeof predicted->shape, shape);
    const struct work work = problem_work(&problem, card);
    predicted->flops = work_flops(&work);
    predicted->bytes = work.bytes;
    const struct spec_argument *output = &problem.call.arguments[problem.output];
    predicted->results =
        (double)argument_bytes(output) / (double)precision_bytes(output->precision);
    problem_release(&problem);
}

bool predict_stage(struct task_job *job, const struct card *card, GError **error) {
    const struct task *task = job->task;
    const struct toolchain *toolchain = job->grader->toolchain;
    if (!task_runs_on(task, card))
        return fail(error, "the %s cannot run this task", card->name);
    g_autofree char *folder = submission_folder(job, card->capability, error);
    struct call_prediction answer, reference;
    if (!folder || !predict_reference(&reference, task, card, toolchain, error) ||
        !predict_call(&answer, task->spec, folder, card, toolchain, error))
        return false;
    if (answer.state == PREDICTION_NONE || reference.state != PREDICTION_MADE)
        return fail(error, "a sample of its blocks could not be run at the timed size");

    const double ratio = reference.time_s / answer.time_s;
    const double spread = machine_is_measured(card) ? measured_spread : unmeasured_spread;
    const bool is_at_least = answer.state == PREDICTION_AT_LEAST;
    struct predicted_speed *predicted = &job->result.predicted;
    *predicted = (struct predicted_speed){
        .time_s = answer.time_s,
        .ratio = {.median = ratio, .low = is_at_least ? 0 : ratio / spread, .high = ratio * spread},
        .is_at_least = is_at_least,
        .bottleneck = answer.bottleneck};
    text_copy(predicted->card, sizeof predicted->card, card->name);
    describe_case(predicted, task, card);
    return true;
}
