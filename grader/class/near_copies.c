#include "grader/class/near_copies.h"

#include <math.h>

#include "common/failure.h"
#include "common/files.h"
#include "common/ordering.h"
#include "common/text.h"
#include "grader/process/process.h"
#include "grader/process/scratch.h"

enum { TOOL_LIMIT_S = 300, LONGEST_FILE_BYTES = 64 << 10, MOST_PAIRS = 50 };

// The least similarity to report. Honest answers to a short task share much code, so a lower
// threshold would list most of a class.
static const char least_share[] = "0.6";

// Copies a file for copydetect, with a plain name and as valid UTF-8, whatever the student sent.
static bool copy_for_tool(const char *folder, const char *name, const char *path, GError **error) {
    g_autofree char *text = text_read(path, error);
    if (!text)
        return false;
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)MIN(strlen(text), LONGEST_FILE_BYTES));
    g_autofree char *copy = g_build_filename(folder, name, NULL),
                    *parent = g_path_get_dirname(copy);
    return make_folder(parent, error) && g_file_set_contents_full(copy, valid, -1, 0, 0600, error);
}

static bool run_tool(const char *folder, const char *tool, GError **error) {
    const char *const argv[] = {tool,
                                "--test-dirs",
                                "files",
                                "--boilerplate-dirs",
                                "starter",
                                "--force-language",
                                "cpp",
                                "--display-thresh",
                                least_share,
                                "--truncate",
                                "--disable-autoopen",
                                "--out-file",
                                "report.html",
                                NULL};
    struct process ended;
    g_autofree char *output =
        process_run(&ended, &(struct process_options){argv, .folder = folder}, TOOL_LIMIT_S, error);
    if (!output || process_succeeded(&ended))
        return output != NULL;
    const char *last_line = strrchr(g_strstrip(output), '\n');
    return fail(error, NEAR_COPY_TOOL " has %s: %.300s",
                ended.timed_out ? "taken too long" : "failed", last_line ? last_line + 1 : output);
}

static double number_in(const GMatchInfo *match, int group) {
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_ascii_strtod(text, NULL);
}

static int greatest_first(const void *a, const void *b) {
    return COMPARE(((const struct near_copy *)b)->share, ((const struct near_copy *)a)->share);
}

// Reads the similar pairs from copydetect's HTML report, which is its only output. The students'
// text is escaped there, so it cannot match the pattern.
static bool read_report(GArray *copies, const char *folder, guint count, GError **error) {
    g_autofree char *path = g_build_filename(folder, "report.html", NULL), *page = NULL;
    if (!g_file_get_contents(path, &page, NULL, error))
        return false;
    g_autoptr(GRegex) regex =
        g_regex_new("Test file: <i>[^<]*?(\\d+)\\.cu</i> \\(<b>([\\d.]+)%</b>\\)<br>\\s*"
                    "Reference file: <i>[^<]*?(\\d+)\\.cu</i> \\(<b>([\\d.]+)%",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, page, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        const double a = number_in(match, 1), b = number_in(match, 3);
        const double percent = round((number_in(match, 2) + number_in(match, 4)) / 2);
        if (a < count && b < count && a != b && percent >= 100 * g_ascii_strtod(least_share, NULL))
            g_array_append_vals(
                copies, &(struct near_copy){(guint)fmin(a, b), (guint)fmax(a, b), percent / 100},
                1);
    }
    g_array_sort(copies, greatest_first);
    g_array_set_size(copies, MIN(copies->len, MOST_PAIRS));
    return true;
}

GArray *near_copies_find(const GPtrArray *paths, const char *starter, GError **error) {
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(struct near_copy));
    if (paths->len < 2)
        return g_steal_pointer(&copies);
    g_autofree char *tool = g_find_program_in_path(NEAR_COPY_TOOL);
    if (!tool) {
        fail(error, "that takes the program " NEAR_COPY_TOOL ". " NEAR_COPY_TOOL_SOURCE);
        return NULL;
    }
    g_autofree char *folder = scratch_new_folder(error);
    bool ok = folder && copy_for_tool(folder, "starter/starter.cu", starter, error);
    for (guint i = 0; ok && i < paths->len; i++) {
        g_autofree char *name = g_strdup_printf("files/%u.cu", i);
        ok = copy_for_tool(folder, name, paths->pdata[i], error);
    }
    ok = ok && run_tool(folder, tool, error) && read_report(copies, folder, paths->len, error);
    return ok ? g_steal_pointer(&copies) : NULL;
}
