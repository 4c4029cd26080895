#include "grader/grading/stages/predict_task.h"

#include "common/failure.h"
#include "grader/grading/check/running_program.h"
#include "grader/grading/stages/stages.h"
#include "grader/sim/sim.h"
#include "grader/toolchain/cache.h"
#include "grader/toolchain/kit.h"

enum { INPUT_KEY = 1 }; // fixed, so that a prediction does not depend on the run's seed

struct call {
    struct predictor *predictor;
    struct call_prediction *out;
};

static bool on_launching(void *context, struct device *device, const struct device_launch *request,
                         const struct ptx_kernel *kernel) {
    const struct call *call = context;
    struct call_prediction *out = call->out;
    const struct prediction launch =
        predict_launch(call->predictor, &(struct coming_launch){device, request, .kernel = kernel});
    out->state = MIN(out->state, launch.state);
    out->time_s += launch.time_s;
    if (launch.time_s > out->longest_s) {
        out->longest_s = launch.time_s;
        out->bottleneck = bottleneck_of(&launch);
    }
    return false;
}

static void on_move(void *context, uint64_t read_bytes, uint64_t written_bytes) {
    const struct call *call = context;
    call->out->time_s += machine_move_seconds(predictor_machine(call->predictor),
                                              (double)read_bytes, (double)written_bytes);
}

// Gives each input the values that a folded allocation keeps.
static void upload_inputs(const struct problem *problem) {
    g_autofree void *values = g_malloc(SIM_FOLD_BYTES);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++) {
        const struct spec_argument *input = &problem->call.arguments[i];
        if (input->kind != ARGUMENT_INPUT)
            continue;
        const size_t size_bytes = MIN(argument_bytes(input), SIM_FOLD_BYTES);
        for (size_t j = 0; j < size_bytes / precision_bytes(input->precision); j++)
            number_store(values, j, input->precision, random_value(input->values, j));
        problem->device->ops->upload(problem->device, problem->buffers[i], values, size_bytes);
    }
}

const struct spec_case *predicted_case(const struct spec_task *spec, const struct card *card) {
    const struct spec_case *shape = timed_case_for(spec, card, card->memory_bytes);
    return shape ? shape : spec->timed;
}

static void run_call(struct call *call, const struct spec_task *spec,
                     struct running_program *running) {
    struct problem problem =
        problem_new(spec, predicted_case(spec, &running->device->card), INPUT_KEY);
    bool ok = problem_allocate(&problem, running->device) == DEVICE_OK;
    if (ok)
        upload_inputs(&problem);
    *call->out = (struct call_prediction){
        PREDICTION_MADE, .time_s = 1e-6 * predictor_machine(call->predictor)->launch_us};
    ok = ok && running_program_call(running, &problem) && running_program_run(running);
    if (!ok || running->findings->count > 0 || call->out->longest_s == 0)
        call->out->state = PREDICTION_NONE;
    problem_release(&problem);
}

bool predict_call(struct call_prediction *out, const struct spec_task *spec, const char *folder,
                  const struct card *card, const struct toolchain *toolchain, GError **error) {
    struct program *program = program_open(folder, toolchain, error);
    struct call call = {program ? predictor_open(program, card, false, toolchain, error) : NULL,
                        out};
    bool ok = call.predictor != NULL;
    if (ok) {
        const struct sim_options options = {
            *card, 1, SIM_MEMORY_BASE, {&call, on_launching, .moved = on_move}, SIM_MEMORY_FOLDED};
        struct device *device = sim_open(&options);
        g_autofree struct findings *findings = g_new0(struct findings, 1);
        struct running_program running;
        ok = running_program_open(&running, device, program, toolchain, findings, error);
        if (ok) {
            run_call(&call, spec, &running);
            running_program_close(&running);
        }
        device->ops->close(device);
    }
    predictor_close(call.predictor);
    program_free(program);
    return ok;
}

struct reference_job {
    const struct task *task;
    const char *folder;
    const struct card *card;
    const struct toolchain *toolchain;
};

static bool save_reference(const char *entry, const void *context, GError **error) {
    const struct reference_job *job = context;
    struct call_prediction made;
    if (!predict_call(&made, job->task->spec, job->folder, job->card, job->toolchain, error))
        return false;
    g_autofree char *path = g_build_filename(entry, "prediction", NULL);
    return g_file_set_contents(path, (const char *)&made, sizeof made, error);
}

bool predict_reference(struct call_prediction *out, const struct task *task,
                       const struct card *card, const struct toolchain *toolchain, GError **error) {
    g_autofree char *folder = reference_folder(task, card->capability, toolchain, error);
    g_autofree char *spec = folder ? lab_spec_library(task->lab, toolchain, error) : NULL;
    if (!spec)
        return false;
    g_autofree char *settings =
        g_strdup_printf("%s %s %s %d %g %g", spec, folder, card->name, card->sm_count,
                        card->clock_mhz, card->bandwidth_gbs);
    g_autofree char *timings = kit_path("common/timings.ini");
    const struct cache_recipe recipe = {"prediction", settings, (const char *[]){timings, NULL},
                                        save_reference,
                                        &(struct reference_job){task, folder, card, toolchain}};
    return cache_read_struct(out, sizeof *out, &recipe, "prediction", error);
}
