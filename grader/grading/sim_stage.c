// On the simulator: every checked case, with all its checks, and then the counts.
#include "grader/grading/stages.h"

#include <time.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/findings/recording.h"
#include "grader/findings/slowness.h"
#include "grader/findings/tensor.h"
#include "grader/grading/score.h"
#include "grader/toolchain/cache.h"

// In warp instructions. One thread that does all of a lab's work stays within the first, and an
// endless loop uses it up in a few seconds.
static const double checked_budget = 60e6;
static const double least_counted_budget = 20e6, counted_budget_in_references = 10;
// For work that is slow to simulate and yet takes few instructions, such as filling memory.
enum { PROCESSOR_LIMIT_S = 60 };
static const uint64_t memory_limit_bytes = 2 * (uint64_t)GRADED_SCRATCH_LIMIT_BYTES;

// A program on a simulator. Both are started afresh after a fault.
struct simulation {
    const struct grading *grading;
    struct program *program;
    struct findings findings;
    struct recording recording;
    struct trial trial;
    bool is_running;
    GString *output; // of host halves that have ended
};

static struct simulation *simulation_new(const struct grading *grading, const char *folder,
                                         GError **error) {
    struct program *program = program_open(folder, grading->grader->toolchain, error);
    if (!program)
        return NULL;
    struct simulation *simulation = g_new0(struct simulation, 1);
    simulation->grading = grading;
    simulation->program = program;
    simulation->recording = recording_start(grading->card, program, &simulation->findings);
    simulation->output = g_string_new("");
    return simulation;
}

static void stop(struct simulation *simulation) {
    if (!simulation->is_running)
        return;
    g_autofree char *output = process_output(&simulation->trial.host.process, 4096);
    g_string_append(simulation->output, output);
    trial_close(&simulation->trial);
    simulation->trial.device->ops->close(simulation->trial.device);
    simulation->is_running = false;
}

// A worker is a process of its own, so all its processor time is this task's.
static bool check_time(struct findings *findings) {
    if (clock() < PROCESSOR_LIMIT_S * CLOCKS_PER_SEC)
        return true;
    findings_add(findings, FINDING_TIMEOUT, NOWHERE,
                 "Simulating takes more than the limit of %d s, where the reference needs a few. "
                 "Look for a loop that never ends, or a grid far larger than the data.",
                 PROCESSOR_LIMIT_S);
    return false;
}

static bool on_progress(void *recording, G_GNUC_UNUSED const struct ptx_kernel *kernel,
                        G_GNUC_UNUSED uint64_t blocks_done, G_GNUC_UNUSED uint64_t block_count) {
    return check_time(((struct recording *)recording)->findings);
}

static bool keep_running(struct simulation *simulation, GError **error) {
    if (simulation->is_running && !simulation->trial.is_over)
        return true;
    stop(simulation);
    const struct grading *grading = simulation->grading;
    struct sim_options options = {*grading->card, grading->sim_threads, memory_limit_bytes,
                                  recording_observer(&simulation->recording)};
    options.observer.progressed = on_progress;
    struct device *device = sim_open(&options);
    sim_set_budget(device, (uint64_t)checked_budget);
    simulation->is_running = trial_open(&simulation->trial, device, simulation->program,
                                        grading->grader->toolchain, &simulation->findings, error);
    if (!simulation->is_running)
        device->ops->close(device);
    return simulation->is_running;
}

static void simulation_free(struct simulation *simulation) {
    stop(simulation);
    recording_end(&simulation->recording);
    program_free(simulation->program);
    g_string_free(simulation->output, true);
    g_free(simulation);
}

static bool run_counted_case(struct simulation *simulation, struct checker *checker,
                             double budget) {
    recording_forget_launches(&simulation->recording);
    sim_set_budget(simulation->trial.device, (uint64_t)budget);
    return check_counted_case(checker, &simulation->trial);
}

static bool count_reference(const char *folder, const void *context, GError **error) {
    const struct grading *grading = context;
    struct simulation *simulation = simulation_new(grading, grading->reference_folder, error);
    if (!simulation)
        return false;
    struct checker checker = {.spec = grading->task->spec};
    bool ok = keep_running(simulation, error) &&
              (run_counted_case(simulation, &checker, 0) ||
               fail_for_reference(error, grading->task, &simulation->findings));
    const struct costs costs = costs_of(simulation->recording.launches, grading->card);
    g_autofree char *path = g_build_filename(folder, "costs", NULL);
    ok = ok && g_file_set_contents(path, (const char *)&costs, sizeof costs, error);
    simulation_free(simulation);
    return ok;
}

static bool find_reference_costs(struct costs *out, const struct grading *grading, GError **error) {
    g_autofree char *spec = g_build_filename(grading->task->lab->folder, "spec.c", NULL);
    g_autofree char *settings = g_strdup_printf("%s %s %d", grading->reference_folder,
                                                grading->card->name, grading->card->sm_count);
    const struct cache_recipe recipe = {"costs", settings, (const char *[]){spec, NULL},
                                        count_reference, grading};
    g_autofree char *folder = cache_entry(&recipe, error);
    g_autofree char *path = folder ? g_build_filename(folder, "costs", NULL) : NULL;
    g_autofree char *bytes = NULL;
    gsize size_bytes = 0;
    if (!path || !g_file_get_contents(path, &bytes, &size_bytes, error))
        return false;
    if (size_bytes != sizeof *out)
        return fail(error, "%s is damaged. Remove its folder", path);
    memcpy(out, bytes, sizeof *out);
    return true;
}

static void check_printing(struct findings *findings, const struct simulation *simulation) {
    if (simulation->recording.printed->len >= HOST_OUTPUT_LIMIT_BYTES)
        findings_add(findings, FINDING_TOO_MUCH_OUTPUT, NOWHERE,
                     "The kernels print more than the limit of %d MiB. Every thread runs a printf, "
                     "so put it under a test such as if (blockIdx.x == 0 && threadIdx.x == 0).",
                     HOST_OUTPUT_LIMIT_BYTES >> 20);
}

// These would only happen again, and each takes time.
static bool is_hopeless(const struct findings *findings) {
    return findings_have(findings, FINDING_TIMEOUT) ||
           findings_have(findings, FINDING_UNSUPPORTED) ||
           findings_have(findings, FINDING_TOO_MUCH_OUTPUT);
}

static bool run_checked_cases(struct simulation *simulation, struct checker *checker,
                              GError **error) {
    struct findings *findings = &checker->result->findings;
    for (const struct spec_case *shape = checker->spec->checked;
         shape->group && !is_hopeless(findings); shape++) {
        if (!keep_running(simulation, error))
            return false;
        check_case(checker, &simulation->trial, shape);
        check_printing(findings, simulation);
        check_time(findings);
        recording_forget_launches(&simulation->recording);
    }
    return true;
}

static void judge_counts(struct task_result *result, const GPtrArray *launches,
                         const struct card *card, enum precision precision) {
    result->counting = COUNTS_TAKEN;
    result->costs = costs_of(launches, card);
    for (guint i = 0; i < launches->len; i++) {
        explain_slowness(&result->findings, launches->pdata[i], card);
        if (precision != PRECISION_FP64 && !findings_have(&result->findings, FINDING_FP64_IN_FP32))
            explain_any_fp64(&result->findings, launches->pdata[i], card);
    }
    for (size_t i = 0; i < result->rubric.target_count; i++) {
        const enum measure measure = result->rubric.targets[i].measure;
        if (!target_is_met(result, &result->rubric.targets[i]))
            explain_cost(&result->findings, measure, result->reference_costs.of[measure], launches,
                         card);
    }
}

// Code that was right in every checked case and runs out of instructions here is slow, not stuck.
static void take_counts(struct simulation *simulation, struct checker *checker) {
    struct task_result *result = checker->result;
    const double reference = result->reference_costs.of[MEASURE_INSTRUCTIONS];
    const double budget = MAX(least_counted_budget, counted_budget_in_references * reference);
    const struct problem problem = problem_new(checker->spec, &checker->spec->counted, 0);
    if (run_counted_case(simulation, checker, budget)) {
        if (problem.call.on_tensor_cores)
            check_tensor_work(&result->findings, simulation->recording.launches, problem.call.flops,
                              simulation->grading->card);
        judge_counts(result, simulation->recording.launches, simulation->grading->card,
                     problem.call.arguments[problem.output].precision);
        portray_counts(&result->portrait, &problem, simulation->recording.launches,
                       &result->findings);
    } else if (simulation->findings.count == 1 && !simulation->trial.host.missed_deadline &&
               findings_have(&simulation->findings, FINDING_TIMEOUT)) {
        result->counting = COUNTS_OVER_BUDGET;
        findings_add(&result->findings, FINDING_INSTRUCTION_OVERHEAD, NOWHERE,
                     "Counting was given up at %.0f times the reference's warp instructions. Look "
                     "for a grid with more blocks than it needs, and for work that is repeated, or "
                     "done by one thread of each warp.",
                     budget / reference);
    } else {
        move_findings(result, &simulation->findings, &problem);
    }
}

bool sim_check_stage(struct grading *grading, GError **error) {
    struct simulation *simulation = simulation_new(grading, grading->folder, error);
    if (!simulation)
        return false;
    struct checker checker =
        checker_start(&grading->result, grading->task->spec, grading->grader->conditions.seed);
    const bool ok = run_checked_cases(simulation, &checker, error);
    simulation_free(simulation);
    return ok;
}

bool sim_stage(struct grading *grading, GError **error) {
    struct task_result *result = &grading->result;
    struct simulation *simulation = find_reference_costs(&result->reference_costs, grading, error)
                                        ? simulation_new(grading, grading->folder, error)
                                        : NULL;
    if (!simulation)
        return false;
    portray_roofs(&result->portrait, grading->task->spec, grading->card);
    struct checker checker =
        checker_start(result, grading->task->spec, grading->grader->conditions.seed);
    const bool ok = run_checked_cases(simulation, &checker, error);
    if (ok && verdict_of(result) == VERDICT_RIGHT)
        take_counts(simulation, &checker);
    check_printing(&result->findings, simulation);
    stop(simulation);
    text_format(result->output, sizeof result->output, "%.500s%.1000s", simulation->output->str,
                simulation->recording.printed->str);
    simulation_free(simulation);
    return ok;
}
