#include "grader/grading/timing/paired_timing.h"

#include "common/failure.h"
#include "grader/grading/timing/gpu_problem.h"
#include "grader/grading/timing/output_checks.h"

// One run of each side, on the same inputs. The warm-up has NULL readings, and is not timed.
struct pair {
    struct reading *candidate, *baseline;
    struct sampled_elements sampled;
};

static size_t held_bytes(const struct paired_timing *timing, int index) {
    const struct spec_argument *argument = &timing->problem.call.arguments[index];
    return argument_is_output(argument) && !timing->baseline.gives_no_answer
               ? argument_bytes(argument)
               : 0;
}

uint64_t paired_timing_prepare(struct paired_timing *timing, const struct spec_task *spec,
                               const struct spec_case *shape) {
    timing->shape = *shape;
    timing->problem = problem_new(spec, &timing->shape, 0);
    uint64_t size_bytes = problem_bytes(&timing->problem);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++)
        size_bytes += held_bytes(timing, i);
    return size_bytes;
}

bool paired_timing_allocate(struct paired_timing *timing) {
    struct device *device = timing->candidate->device;
    enum device_status status = problem_allocate(&timing->problem, device);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS && status == DEVICE_OK; i++)
        if (held_bytes(timing, i) > 0)
            status = device->ops->allocate(&timing->held[i], device, held_bytes(timing, i),
                                           MEMORY_DEVICE, "");
    return status == DEVICE_OK;
}

void paired_timing_release(struct paired_timing *timing) {
    struct device *device = timing->candidate->device;
    problem_release(&timing->problem);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++)
        if (timing->held[i])
            device->ops->release(device, timing->held[i]);
    device->ops->finish(device);
}

static bool run_candidate(struct pair *pair, struct paired_timing *timing) {
    return gpu_problem_run(pair->candidate, timing->candidate, timing->rig, &timing->problem) &&
           gpu_problem_is_intact(timing->candidate->findings, timing->rig, &timing->problem);
}

static bool run_baseline(struct pair *pair, struct paired_timing *timing, GError **error) {
    const struct baseline *baseline = &timing->baseline;
    if (baseline->program)
        return gpu_problem_run(pair->baseline, baseline->program, timing->rig, &timing->problem) ||
               fail(error, "%s fails: %s", baseline->name,
                    baseline->program->findings->items[0].message);
    if (!baseline->queue)
        return true;
    struct device *device = timing->problem.device;
    gpu_problem_reset_outputs(&timing->problem, timing->rig);
    if (pair->baseline)
        rig_start(timing->rig);
    const bool is_queued = baseline->queue(baseline->context, &timing->problem, error);
    const enum device_status status =
        pair->baseline ? rig_stop(pair->baseline, timing->rig) : device->ops->finish(device);
    return is_queued &&
           (status == DEVICE_OK || fail(error, "%s fails: %s", baseline->name, device->problem));
}

// Checks the output that the baseline has just made against the oracle's sampled elements.
static bool baseline_is_right(const struct sampled_elements *sampled, struct paired_timing *timing,
                              GError **error) {
    g_autofree struct findings *findings = g_new0(struct findings, 1);
    return timing->baseline.gives_no_answer ||
           output_matches_sample(findings, sampled, timing->rig, &timing->problem) ||
           fail(error, "%s is wrong on this GPU: %s", timing->baseline.name,
                findings->items[0].message);
}

static bool candidate_is_right(const struct pair *pair, struct paired_timing *timing) {
    return output_matches_sample(timing->candidate->findings, &pair->sampled, timing->rig,
                                 &timing->problem);
}

static bool compare_output(struct differences *out, struct paired_timing *timing,
                           const struct problem *problem, double rounding, GError **error) {
    return rig_compare_arrays(out, timing->rig, gpu_problem_output(problem),
                              timing->held[problem->call.output],
                              problem->spec->timed_tolerance.absolute + rounding,
                              problem->spec->timed_tolerance.relative) == DEVICE_OK ||
           fail(error, "cannot check the output: %s", problem->device->problem);
}

// Returns the rounding that the oracle allows in an element of the candidate's output.
static double rounding_at(const struct paired_timing *timing, const struct problem *problem,
                          size_t index) {
    const uint64_t bits =
        gpu_problem_element_bits(problem, timing->held[problem->call.output], index);
    return problem_answer_for(problem, index,
                              number_load(&bits, 0, problem_output(problem)->precision))
        .tolerance;
}

// Compares every element of one output of the two sides. Where they differ, the oracle says whether
// that is only rounding, and if not, which side is wrong.
static bool outputs_agree(struct paired_timing *timing, const struct problem *problem,
                          GError **error) {
    const bool has_answers = problem_has_answers(problem);
    struct differences differences;
    bool ok = compare_output(&differences, timing, problem, 0, error);
    if (ok && differences.count > 0 && has_answers)
        ok = compare_output(&differences, timing, problem,
                            rounding_at(timing, problem, differences.first), error);
    if (!ok || differences.count == 0)
        return ok;
    struct sampled_elements disputed = {.count = has_answers};
    if (has_answers)
        disputed.items[0] = (struct sampled_element){problem->call.output, differences.first,
                                                     problem_answer(problem, differences.first)};
    if (baseline_is_right(&disputed, timing, error))
        explain_differences(timing->candidate->findings, problem,
                            timing->held[problem->call.output], differences);
    return false;
}

static bool run_exact_pair(struct pair *pair, struct paired_timing *timing, GError **error) {
    const struct problem *problem = &timing->problem;
    if (!run_candidate(pair, timing))
        return false;
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++)
        if (timing->held[i])
            problem->device->ops->copy(problem->device, timing->held[i], problem->buffers[i],
                                       held_bytes(timing, i));
    bool ok = run_baseline(pair, timing, error);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS && ok; i++) {
        const struct problem view = problem_for_output(problem, i);
        ok = !timing->held[i] || outputs_agree(timing, &view, error);
    }
    return ok && (pair->sampled.count == 0 || baseline_is_right(&pair->sampled, timing, error));
}

static bool run_tolerant_pair(struct pair *pair, bool candidate_is_first,
                              struct paired_timing *timing, GError **error) {
    for (int turn = 0; turn < 2; turn++) {
        const bool is_candidate = (turn == 0) == candidate_is_first;
        const bool is_right = is_candidate
                                  ? run_candidate(pair, timing) && candidate_is_right(pair, timing)
                                  : run_baseline(pair, timing, error) &&
                                        baseline_is_right(&pair->sampled, timing, error);
        if (!is_right)
            return false;
    }
    return true;
}

static bool warm_up(struct paired_timing *timing, uint64_t key, GError **error) {
    struct pair pair = {0};
    gpu_problem_generate(&timing->problem, timing->rig, key);
    sample_elements(&pair.sampled, &timing->problem, true);
    return timing->baseline.gives_no_answer ? run_tolerant_pair(&pair, true, timing, error)
                                            : run_exact_pair(&pair, timing, error);
}

static bool time_pair(struct samples *samples, struct paired_timing *timing, uint64_t key,
                      GError **error) {
    const int index = samples->pairs;
    struct reading candidate = {0}, baseline = {0};
    struct pair pair = {&candidate, .baseline = &baseline};
    gpu_problem_generate(&timing->problem, timing->rig, random_bits(key, index));
    const bool is_exact = timing->check == CHECK_EXACT && !timing->baseline.gives_no_answer;
    if (!is_exact)
        sample_elements(&pair.sampled, &timing->problem, index == 0);
    const bool is_right = is_exact ? run_exact_pair(&pair, timing, error)
                                   : run_tolerant_pair(&pair, index % 2 == 0, timing, error);
    samples->time_s[index] = candidate.time_s;
    samples->reference_time_s[index] = baseline.time_s;
    samples->clock_mhz[index] = candidate.clock_mhz;
    samples->pairs++;
    return is_right;
}

static bool has_enough_pairs(const struct samples *samples, const struct paired_timing *timing,
                             gint64 start_us) {
    const double elapsed_s = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
    return timing->rubric ? samples_suffice(samples, timing->rubric, elapsed_s)
                          : samples->pairs == timing->pairs;
}

bool paired_timing_run(struct samples *out, struct paired_timing *timing, uint64_t key,
                       GError **error) {
    out->pairs = 0;
    if (!warm_up(timing, random_bits(key, MOST_PAIRS), error))
        return false;
    if (timing->check == CHECK_TOLERANT) {
        timing->shape.tests_precision = true;
        const int output = timing->problem.call.output;
        timing->problem.call = timing->problem.spec->describe(&timing->shape);
        timing->problem.call.output = output;
    }
    const gint64 start_us = g_get_monotonic_time();
    do {
        if (!time_pair(out, timing, key, error))
            return false;
    } while (!has_enough_pairs(out, timing, start_us));
    return true;
}
