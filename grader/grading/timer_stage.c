// Grades a timer on the simulator: its output, and what it returns in made-up worlds.
#include "grader/grading/simulation.h"

#include <math.h>
#include <sys/wait.h>

#include "common/text.h"
#include "grader/timer/judge.h"

enum group { OUTPUT, WAITING, OVERHEAD, RATE, GROUP_COUNT };
static const char *const group_names[GROUP_COUNT] = {"output", "waiting", "overhead", "rate"};

static const char caveat[] = "(The simulator's clock is made up: nothing below is measured.)";

// What one call of the timer came to.
struct outcome {
    struct report report;
    bool is_right; // no fault, and the right output
};

// Where a loop has been removed, a thread is left with a FLOP or two, however long the loop was.
static void look_for_dead_code(struct findings *findings, const struct recording *recording,
                               double flops) {
    const struct launch_record *launch = NULL;
    double done = 0;
    for (guint i = 0; i < recording->records->len; i++) {
        const struct work work = launch_work(recording->records->pdata[i]);
        if (work_flops(&work) >= done) {
            launch = recording->records->pdata[i];
            done = work_flops(&work);
        }
    }
    if (launch && done <= 4 * launch_threads(launch) && 8 * done < flops)
        findings_add(findings, FINDING_DEAD_CODE, launch_place(launch),
                     "The kernel does %s FLOPs where the problem needs %s. The compiler removes "
                     "arithmetic whose result never reaches global memory, loop and all, and a "
                     "timer then measures an empty kernel. Store the result.",
                     text_count(done).text, text_count(flops).text);
}

static void keep_output(struct task_result *result, struct simulation *simulation) {
    char output[sizeof result->output];
    simulation_take_output(output, sizeof output, simulation);
    if (output[0] && !result->output[0])
        text_format(result->output, sizeof result->output, "%s\n%s", caveat, output);
}

// With no kernel run, the program may well find fault with its own output, and give up.
static void review_dry_call(struct findings *findings, const struct report *report) {
    for (enum finding_code code = 0; code < FINDING_CODE_COUNT; code++)
        if (code != FINDING_LAUNCH_FAILED)
            findings_drop(findings, code);
    explain_overflow(findings, report);
}

// A program that checks its calls ends when one fails, and is right to.
static void review_call(struct simulation *simulation, const struct report *report) {
    struct findings *findings = &simulation->findings;
    if ((findings->count > 1 || report->conduct.asked_early) &&
        WIFEXITED(simulation->trial.host.process.status))
        findings_drop(findings, FINDING_CRASHED);
    if (findings->count > 0)
        look_for_dead_code(findings, &simulation->recording, report->flops);
    simulation_check_printing(findings, simulation);
}

static struct outcome make_call(struct task_result *result, struct simulation *simulation,
                                const struct virtual_clock *clock, struct problem *problem) {
    const bool is_dry = clock->world.skips_kernels;
    struct checker checker = {problem->spec, result, .clues.output_is_on_host = true,
                              .ignores_memory = is_dry};
    const bool passed = check_problem(&checker, &simulation->trial, problem);
    const struct report report = {trial_returned_real(&simulation->trial), problem->call.flops,
                                  clock->world.run_s, clock->conduct};
    if (is_dry) {
        review_dry_call(&simulation->findings, &report);
    } else {
        review_call(simulation, &report);
        keep_output(result, simulation);
    }
    const bool is_right = is_dry ? !findings_have(&simulation->findings, FINDING_LAUNCH_FAILED)
                                 : passed && simulation->findings.count == 0;
    move_findings(result, &simulation->findings, problem);
    return (struct outcome){report, is_right};
}

// Each call has a process of its own, as a benchmark does, so each has a first launch.
static bool call_in_world(struct outcome *out, struct grading *grading,
                          const struct spec_case *shape, struct world world, GError **error) {
    struct simulation *simulation = simulation_new(grading, grading->folder, error);
    if (!simulation)
        return false;
    struct virtual_clock clock = virtual_clock_start(world, &simulation->recording);
    simulation->timekeeper = &clock.keeper;
    struct problem problem =
        problem_new(grading->task->spec, shape, grading->grader->conditions.seed);
    const bool ok = simulation_keep_running(simulation, error);
    if (ok)
        *out = make_call(&grading->result, simulation, &clock, &problem);
    simulation_free(simulation);
    virtual_clock_end(&clock);
    return ok;
}

// On the first case. A timer with no run to time cannot be judged, and its output says why.
static bool judge_timer(struct grading *grading, const struct report *plain, GError **error) {
    struct task_result *result = &grading->result;
    struct report reports[WORLD_COUNT];
    for (enum world_kind kind = 0; kind < WORLD_COUNT; kind++) {
        struct outcome outcome = {.report = *plain};
        if (kind != WORLD_PLAIN && !isnan(plain->gflops) &&
            !call_in_world(&outcome, grading, grading->task->spec->checked,
                           world_of(kind, grading->grader->conditions.seed), error))
            return false;
        reports[kind] = outcome.report;
    }
    const bool waits = judge_waiting(&result->findings, reports);
    result->groups[WAITING].passed = waits;
    result->groups[OVERHEAD].passed = judge_overhead(&result->findings, reports) && waits;
    return true;
}

static bool check_cases(struct grading *grading, GError **error) {
    struct task_result *result = &grading->result;
    const struct spec_case *cases = grading->task->spec->checked;
    for (size_t i = 0; cases[i].group && !simulation_is_hopeless(&result->findings); i++) {
        struct outcome outcome;
        const struct world world = world_of(WORLD_PLAIN, grading->grader->conditions.seed + i);
        if (!call_in_world(&outcome, grading, &cases[i], world, error))
            return false;
        const bool has_run = outcome.report.conduct.runs > 0;
        if (i == 0 && has_run && !judge_timer(grading, &outcome.report, error))
            return false;
        result->groups[OUTPUT].passed += outcome.is_right;
        // One slip is enough to name. Without a run, the rate has nothing to be wrong about.
        if (result->groups[WAITING].passed && result->groups[RATE].passed == (int)i)
            result->groups[RATE].passed += !has_run || isnan(outcome.report.gflops) ||
                                           judge_rate(&result->findings, &outcome.report);
    }
    return true;
}

// Too large to simulate, so only its launches are checked, and its count.
static bool check_large_case(struct grading *grading, GError **error) {
    struct task_result *result = &grading->result;
    struct world world = world_of(WORLD_PLAIN, grading->grader->conditions.seed);
    world.skips_kernels = true;
    struct outcome outcome;
    if (!call_in_world(&outcome, grading, &grading->task->spec->counted, world, error))
        return false;
    const bool overflows = findings_have(&result->findings, FINDING_OVERFLOW);
    result->groups[OUTPUT].passed += outcome.is_right;
    result->groups[RATE].passed += result->groups[WAITING].passed && !overflows;
    return true;
}

bool timer_stage(struct grading *grading, GError **error) {
    struct task_result *result = &grading->result;
    int cases = 1; // the large one
    for (const struct spec_case *shape = grading->task->spec->checked; shape->group; shape++)
        cases++;
    result->group_count = GROUP_COUNT;
    for (enum group group = 0; group < GROUP_COUNT; group++) {
        text_copy(result->groups[group].name, sizeof result->groups[group].name,
                  group_names[group]);
        result->groups[group].cases = group == OUTPUT || group == RATE ? cases : 1;
    }
    return check_cases(grading, error) &&
           (simulation_is_hopeless(&result->findings) || check_large_case(grading, error));
}
