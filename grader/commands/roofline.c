#include "grader/commands/command.h"

#include "grader/reports/peak_report.h"
#include "grader/reports/plot.h"
#include "grader/toolchain/kit.h"

static enum exit_status run(const struct arguments *arguments, GError **error) {
    const char *name = argument_text(arguments, "card");
    g_autofree char *stem = plot_stem(argument_text(arguments, "out"), "roofline");
    const char *json_path = argument_text(arguments, "json");
    const struct survey_request request = {roofline_roofs, .sweeps = true};
    g_autofree struct survey *survey = g_new0(struct survey, 1);
    if (!(name ? kit_card(&survey->card, name, error) : survey_take(survey, &request, error)) ||
        !survey_check(survey, error))
        return EXIT_FAILED;
    FILE *out = stream_beside_json(json_path);
    print_card(out, survey);
    print_roofline(out, survey);
    const bool ok = (!json_path || json_write(json_of_survey(survey), json_path, error)) &&
                    plot_roofline(survey, stem, out, error);
    return ok ? EXIT_PASSED : EXIT_FAILED;
}

const struct command roofline_command = {
    .name = "roofline",
    .operands = "[OPTIONS]",
    .summary = "measure and draw a GPU's roofline",
    .details =
        "Measures this machine's GPU's roofs, and a kernel that crosses the ridge as it does "
        "more FMAs for each element. It draws them here, and writes them as CSV with a "
        "gnuplot script, and as SVG and PNG if gnuplot is installed.",
    .example = "peaklab roofline --card T4 --out plots/t4",
    .flags =
        (const struct flag[]){
            {"card", "NAME", "draw that card's theoretical roofs instead, with no GPU", 0},
            {"out", "STEM", "write STEM.csv, .svg and so on (default: roofline)", 0},
            {"json", "OUT", "also write the report there as JSON", 0},
            {0},
        },
    .run = run,
};
