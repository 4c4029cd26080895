#include "grader/grading/stages/predict_task.h"

#include <math.h>

#include "common/failure.h"
#include "grader/analysis/forecast.h"
#include "grader/analysis/slowness.h"
#include "grader/grading/check/partial_call.h"
#include "grader/grading/check/running_program.h"
#include "grader/grading/stages/stages.h"
#include "grader/toolchain/cache.h"

enum { PROCESSOR_LIMIT_S = 60 };
// The answer's own variables, and then its temporary memory, may each have this much that is not
// folded. That holds a status of 16 bytes for each 64 elements of 2^28.
enum { UNFOLDED_BYTES = 65 << 20 };

// A sample's estimate of the work is trusted to be within this factor of the truth.
static const double work_slack = 1.25;
// An answer that is predicted under this share of the reference's speed always gets a finding.
static const double clearly_slow = 0.9;

static bool on_launching(void *context, struct device *device, const struct device_launch *request,
                         const struct ptx_kernel *kernel) {
    struct forecaster *forecaster = context;
    if (clock() >= PROCESSOR_LIMIT_S * CLOCKS_PER_SEC) {
        forecaster->state = PREDICTION_NONE;
        return false;
    }
    forecast_launch(forecaster, (struct coming_launch){device, request, .kernel = kernel});
    forecast_log_sample(forecaster, request);
    return false;
}

static void on_move(void *forecaster, uint64_t read_bytes, uint64_t written_bytes) {
    forecast_move(forecaster, read_bytes, written_bytes);
}

static bool run_call(struct running_program *running, const struct spec_task *spec) {
    struct problem problem = problem_new_folded(spec, predicted_case(spec, &running->device->card));
    sim_leave_unfolded(running->device, 0);
    bool ok = problem_allocate(&problem, running->device) == DEVICE_OK;
    sim_leave_unfolded(running->device, UNFOLDED_BYTES);
    if (ok)
        problem_upload_folded(&problem, SIM_FOLD_BYTES);
    ok = ok && running_program_call(running, &problem) && running_program_run(running);
    problem_release(&problem);
    return ok && running->findings->count == 0;
}

// Adds up the launches, and returns the longest, or NULL if there is none.
static const struct launch_counts *add_up(struct call_prediction *out, const GPtrArray *launches) {
    const struct launch_counts *longest = NULL;
    for (guint i = 0; i < launches->len; i++) {
        const struct launch_counts *launch = launches->pdata[i];
        amounts_add(&out->amounts, &launch->predicted.amounts, 1);
        out->dram_bytes += launch_work(launch).bytes;
        if (!longest || launch->predicted.time_s > longest->predicted.time_s)
            longest = launch;
    }
    return longest;
}

// Work that is left out shows in both the bytes and the FLOPs. Right answers can have half of the
// reference's FLOPs, as when the compiler moves a multiply out of a loop, but hardly fewer.
static double share_of_work(const struct call_prediction *call,
                            const struct call_prediction *reference, enum speed_unit unit) {
    double share = call->dram_bytes / reference->dram_bytes;
    if (speed_unit_counts_operations(unit) && call->amounts.flops > 0) {
        const double flops = call->amounts.flops / reference->amounts.flops;
        share = flops * work_slack < 0.5 ? flops : fmax(share, flops);
    }
    return share * work_slack < 1 ? fmax(share, 1e-9) : 1;
}

static void explain_call(struct call_prediction *out, const struct call_prediction *reference,
                         const struct forecaster *forecaster, const struct launch_counts *longest) {
    explain_slowness(&out->findings, forecaster->log, &reference->amounts, NULL);
    explain_many_launches(&out->findings, forecaster->log->launches);
    const bool has_passes = forecaster->log->launches->len > 1 || forecaster->moved_bytes > 0;
    if (longest && has_passes && out->dram_bytes > work_slack * reference->dram_bytes)
        explain_extra_bytes(&out->findings, launch_place(longest),
                            out->dram_bytes / reference->dram_bytes,
                            machine_move_seconds(predictor_machine(forecaster->predictor),
                                                 out->dram_bytes - reference->dram_bytes, 0));
    out->best_speedup = state_gains(&out->findings, out->time_s, reference->time_s);
    if (longest && out->findings.count == 0 && reference->time_s < clearly_slow * out->time_s)
        explain_likeliest(&out->findings,
                          &(struct study){longest, forecaster->log->card,
                                          longest->predicted.amounts, &reference->amounts});
}

static void sum_up(struct call_prediction *out, const struct call_prediction *reference,
                   const struct forecaster *forecaster, const struct prediction_setting *setting) {
    out->state = forecaster->state;
    out->time_s = 1e-6 * setting->machine.launch_us + forecaster->log->device_time_s;
    out->dram_bytes = forecaster->moved_bytes;
    const struct launch_counts *longest = add_up(out, forecaster->log->launches);
    out->bottleneck =
        longest ? bottleneck_of(&longest->predicted) : (struct bottleneck){.bound = LIMIT_LAUNCH};
    if (!reference || out->state == PREDICTION_NONE)
        return;
    explain_call(out, reference, forecaster, longest);
    if (out->state == PREDICTION_MADE)
        out->work_share = share_of_work(out, reference, setting->task->rubric.unit);
    out->time_s /= out->work_share;
}

bool predict_call(struct call_prediction *out, const char *folder,
                  const struct call_prediction *reference, const struct prediction_setting *setting,
                  GError **error) {
    *out = (struct call_prediction){PREDICTION_NONE, .work_share = 1, .best_speedup = 1};
    const struct toolchain *toolchain = setting->toolchain;
    const struct card *card = &setting->machine.card;
    const struct predictor_options options = {setting->machine, .tries_fixes = reference != NULL,
                                              .reference = reference ? &reference->amounts : NULL};
    struct program *program = program_open(folder, toolchain, error);
    struct predictor *predictor =
        program ? predictor_open(program, &options, toolchain, error) : NULL;
    bool ok = predictor != NULL;
    if (ok) {
        struct launch_log log = launch_log_start(card, program, &out->findings);
        struct forecaster forecaster = forecaster_start(&log, predictor);
        struct device *device =
            sim_open(&(struct sim_options){*card,
                                           1,
                                           SIM_MEMORY_BASE,
                                           {&forecaster, on_launching, .moved = on_move},
                                           SIM_MEMORY_FOLDED});
        sim_leave_unfolded(device, UNFOLDED_BYTES);
        struct running_program running;
        ok = running_program_open(&running, device, program, toolchain, &out->findings, error);
        if (ok && run_call(&running, setting->task->spec))
            sum_up(out, reference, &forecaster, setting);
        if (ok)
            running_program_close(&running);
        device->ops->close(device);
        forecaster_end(&forecaster);
        launch_log_end(&log);
    }
    program_free(program);
    return ok;
}

struct cached_job {
    const char *folder;
    const struct prediction_setting *setting;
};

static bool save_prediction(const char *entry, const void *context, GError **error) {
    const struct cached_job *job = context;
    g_autofree struct call_prediction *made = g_new0(struct call_prediction, 1);
    g_autofree char *path = g_build_filename(entry, "prediction", NULL);
    return predict_call(made, job->folder, NULL, job->setting, error) &&
           (made->state != PREDICTION_NONE ||
            fail(error, "the kit's own code for `%s` cannot be sampled at the timed size",
                 job->setting->task->name)) &&
           g_file_set_contents(path, (const char *)made, sizeof *made, error);
}

bool predict_cached(struct call_prediction *out, const char *folder,
                    const struct prediction_setting *setting, GError **error) {
    g_autofree char *spec = lab_spec_library(setting->task->lab, setting->toolchain, error);
    if (!spec)
        return false;
    g_autofree char *machine = machine_describe(&setting->machine);
    g_autofree char *settings = g_strjoin(" ", spec, folder, machine, NULL);
    const struct cache_recipe recipe = {"prediction", settings, (const char *[]){NULL},
                                        save_prediction, &(struct cached_job){folder, setting}};
    return cache_read_struct(out, sizeof *out, &recipe, "prediction", error);
}

bool predict_reference(struct call_prediction *out, const struct prediction_setting *setting,
                       GError **error) {
    g_autofree char *folder = reference_folder(setting->task, setting->machine.card.capability,
                                               setting->toolchain, error);
    return folder && predict_cached(out, folder, setting, error);
}
