#include "grader/grading/timing/output_checks.h"

#include <math.h>

#include "common/text.h"
#include "grader/analysis/hazard.h"
#include "grader/grading/check/diagnosis.h"

static const double oracle_budget_flops = 5e5;

void sample_elements(struct sampled_elements *out, const struct problem *problem,
                     bool at_least_one) {
    const struct spec_argument *output = &problem->call.arguments[problem->output];
    const size_t count = argument_count(output);
    const double affordable = oracle_budget_flops / fmax(problem->call.flops / (double)count, 1);
    out->count = (size_t)fmax(fmin(affordable, MOST_SAMPLED_ELEMENTS), at_least_one);
    out->count = MIN(out->count, count);
    for (size_t i = 0; i < out->count; i++) {
        out->indices[i] = random_bits(output->values.key, i) % count;
        out->answers[i] = problem_answer(problem, out->indices[i]);
    }
}

void explain_differences(struct findings *findings, const struct problem *problem,
                         device_address array, struct differences differences) {
    const struct spec_argument *output = &problem->call.arguments[problem->output];
    const uint64_t element = gpu_problem_element_bits(problem, array, differences.first);
    g_autofree char *name = element_name(output, differences.first);
    g_autofree char *share =
        g_strdup_printf("At the timed size, %s of the %s elements of `%s` are",
                        text_count((double)differences.count).text,
                        text_count((double)argument_count(output)).text, output->name);
    if (is_poison(&element, 0, output->precision))
        findings_add(
            findings, FINDING_UNWRITTEN_OUTPUT, NOWHERE,
            "%s not right, and %s is never written. Look for a grid that stops growing, or "
            "an index that overflows.",
            share, name);
    else
        findings_add(findings, FINDING_WRONG_RESULT, NOWHERE,
                     "%s wrong: %s is %.9g and should be %.9g. Look for an index that overflows, "
                     "blocks that depend on each other, or anything kept from an earlier call.",
                     share, name, number_load(&element, 0, output->precision),
                     problem_answer(problem, differences.first).value);
}

// Compares the output with itself. It starts as NaN, the one value that differs from itself.
static bool is_all_written(struct findings *findings, struct rig *rig,
                           const struct problem *problem) {
    const struct device_array output = gpu_problem_output(problem);
    struct differences differences;
    const enum device_status status = rig_compare_arrays(&differences, rig, output, output.address);
    if (status != DEVICE_OK)
        explain_fault(findings, status, problem->device->problem);
    else if (differences.count > 0)
        explain_differences(findings, problem, output.address, differences);
    return status == DEVICE_OK && differences.count == 0;
}

static bool element_is_right(struct findings *findings, const struct problem *problem, size_t index,
                             struct spec_answer answer) {
    const struct device_array output = gpu_problem_output(problem);
    const uint64_t bits = gpu_problem_element_bits(problem, output.address, index);
    const double got = number_load(&bits, 0, output.precision);
    if (fabs(got - answer.value) <= answer.tolerance)
        return true;
    g_autofree char *name = element_name(&problem->call.arguments[problem->output], index);
    findings_add(findings, FINDING_WRONG_RESULT, NOWHERE,
                 "%s is %.9g and should be %.9g, give or take %.2g.", name, got, answer.value,
                 answer.tolerance);
    return false;
}

bool output_matches_sample(struct findings *findings, const struct sampled_elements *sampled,
                           struct rig *rig, const struct problem *problem) {
    bool ok = is_all_written(findings, rig, problem);
    for (size_t i = 0; i < sampled->count && ok; i++)
        ok = element_is_right(findings, problem, sampled->indices[i], sampled->answers[i]);
    return ok;
}
