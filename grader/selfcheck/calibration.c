// Prints the report of `selfcheck --calibrate`: each starter's speed beside its reference's.
#include "grader/selfcheck/selfcheck.h"

#include <math.h>

#include "common/text.h"
#include "grader/grading/result/samples.h"
#include "grader/grading/result/score.h"
#include "grader/output/terminal.h"

static const double floor_margin = 0.05; // added to a starter's ratio, to allow for timing noise

static struct short_text rate_text(const struct task_result *result) {
    return result_was_timed(result) ? text_count(speed_rate(result, result->speed.time_s))
                                    : (struct short_text){"-"};
}

static void print_row(FILE *out, const struct task_result *starter,
                      const struct task_result *reference) {
    struct short_text ratio = {"-"};
    if (result_was_timed(starter))
        snprintf(ratio.text, sizeof ratio.text, "%.3f", starter->speed.ratio.median);
    fprintf(out, "%-22s %-12s %-10s %9s %10s %7s %6.2f %6.2f\n", starter->lab, starter->task,
            speed_unit(starter), rate_text(starter).text, rate_text(reference).text, ratio.text,
            starter->rubric.floor_ratio, 1 - starter->rubric.tolerance);
}

static char *warning_of_starter(const struct task_result *starter) {
    const struct rubric *rubric = &starter->rubric;
    const double ratio = starter->speed.ratio.median;
    if (!result_was_timed(starter) || ratio <= rubric->floor_ratio)
        return NULL;
    const double floor_ratio = ceil(100 * (ratio + floor_margin) - 1e-6) / 100;
    g_autofree char *advice = floor_ratio < 0.995 - rubric->tolerance
                                  ? g_strdup_printf("floor = %.2f", floor_ratio)
                                  : g_strdup("speed = off");
    return g_strdup_printf(
        "the unchanged starter would %s, with %.4g of %.4g points. In the course "
        "file, put `%s` under [lab %s].",
        speed_share(rubric, ratio) >= 1 ? "pass" : "earn speed points", starter->score.total.earned,
        starter->score.total.most, advice, starter->lab);
}

static char *warning_of(const struct task_result *starter, const struct task_result *reference) {
    const char *failure = reference->failure[0] ? reference->failure : starter->failure;
    if (*failure)
        return g_strconcat("it could not be graded: ", failure, NULL);
    if (reference->speed.state == SPEED_CARD_CANNOT)
        return g_strdup("this card cannot run it, so its other points would make up the whole.");
    if (reference->score.fast.earned < reference->score.fast.most)
        return g_strdup("the reference does not earn full speed points against itself. Is the GPU "
                        "busy, or the tolerance too tight?");
    return warning_of_starter(starter);
}

int print_calibration(FILE *out, const struct task_result *results, size_t count) {
    print_styled(out, STYLE_BOLD, "%-22s %-12s %-10s %9s %10s %7s %6s %6s\n", "lab", "task", "unit",
                 "starter", "reference", "ratio", "floor", "full");
    for (size_t i = 0; i < count; i++)
        print_row(out, &results[2 * i], &results[2 * i + 1]);
    fputs("\nSpeed points rise from none at `floor` to all at `full`. A dash was not timed.\n",
          out);
    int warnings = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *warning = warning_of(&results[2 * i], &results[2 * i + 1]);
        if (!warning)
            continue;
        print_styled(out, STYLE_WARNING, "warning: ");
        print_wrapped(out, 9, "%s of %s: %s", results[2 * i].task, results[2 * i].lab, warning);
        warnings++;
    }
    if (warnings == 0)
        fputs("No starter earns speed points on this card.\n", out);
    return warnings;
}
