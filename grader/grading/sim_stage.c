// On the simulator: every checked case, with all its checks, and then the counts.
#include "grader/grading/simulation.h"

#include "common/failure.h"
#include "grader/findings/library.h"
#include "grader/findings/slowness.h"
#include "grader/findings/tensor.h"
#include "grader/grading/score.h"
#include "grader/toolchain/cache.h"

// In warp instructions.
static const double least_counted_budget = 20e6, counted_budget_in_references = 10;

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
    bool ok = simulation_keep_running(simulation, error) &&
              (run_counted_case(simulation, &checker, 0) ||
               fail_for_reference(error, grading->task, &simulation->findings));
    const struct costs costs = costs_of(simulation->recording.launches, grading->card);
    g_autofree char *path = g_build_filename(folder, "costs", NULL);
    ok = ok && g_file_set_contents(path, (const char *)&costs, sizeof costs, error);
    simulation_free(simulation);
    return ok;
}

static bool find_reference_costs(struct costs *out, const struct grading *grading, GError **error) {
    g_autofree char *spec = lab_spec_library(grading->task->lab, grading->grader->toolchain, error);
    if (!spec)
        return false;
    g_autofree char *settings = g_strdup_printf("%s %s %s %d", spec, grading->reference_folder,
                                                grading->card->name, grading->card->sm_count);
    const struct cache_recipe recipe = {"costs", settings, (const char *[]){NULL}, count_reference,
                                        grading};
    g_autofree char *folder = cache_entry(&recipe, error);
    g_autofree char *path = folder ? g_build_filename(folder, "costs", NULL) : NULL;
    g_autofree char *bytes = NULL;
    gsize size_bytes = 0;
    if (!path || !g_file_get_contents(path, &bytes, &size_bytes, error))
        return false;
    if (size_bytes != sizeof *out)
        return fail(error, "%s was damaged just as it was read", path);
    memcpy(out, bytes, sizeof *out);
    return true;
}

static void check_own_work(const struct simulation *simulation, const struct checker *checker,
                           const struct spec_case *shape) {
    const struct problem problem = problem_new(checker->spec, shape, 0);
    const uint64_t input_bytes =
        problem_bytes(&problem) - argument_bytes(&problem.call.arguments[problem.output]);
    check_library_work(
        &checker->result->findings, simulation->recording.launches, input_bytes,
        (const char *const *)simulation->grading->grader->toolchain->library_folders);
}

static bool run_checked_cases(struct simulation *simulation, struct checker *checker,
                              GError **error) {
    struct findings *findings = &checker->result->findings;
    for (const struct spec_case *shape = checker->spec->checked;
         shape->group && !simulation_is_hopeless(findings); shape++) {
        if (!simulation_keep_running(simulation, error))
            return false;
        check_case(checker, &simulation->trial, shape);
        check_own_work(simulation, checker, shape);
        simulation_check_printing(findings, simulation);
        simulation_check_time(findings);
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
        check_own_work(simulation, checker, &checker->spec->counted);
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
    if (ok && verdict_of(result) == VERDICT_RIGHT && rubric_grades_speed(&result->rubric))
        take_counts(simulation, &checker);
    simulation_check_printing(&result->findings, simulation);
    simulation_take_output(result->output, sizeof result->output, simulation);
    simulation_free(simulation);
    return ok;
}
