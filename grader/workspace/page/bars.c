// Draws bar charts with a bar for each attempt: the measured speeds, and the counts that earn
// efficiency points.
#include <math.h>

#include "grader/workspace/page/parts.h"

enum { MOST_BARS = 8 };

static void draw_bar(GString *out, const char *style, const char *label, double share,
                     const char *figure) {
    html(out,
         "<div class='bar %s'><span>%s</span><span class=track><i style='width:%.1f%%'></i></span>"
         "<b>%s</b></div>\n",
         style, label, 100 * CLAMP(share, 0, 1), figure);
}

// Returns the factor that converts the task's GB/s to the unit that it is graded in.
static double unit_per_gbs(json_t *speed) {
    static const char *const keys[UNIT_COUNT] = {
        [UNIT_GFLOPS] = "gflops", [UNIT_GBS] = "gbs", [UNIT_RESULTS] = "mresults_per_s"};
    for (int unit = 0; unit < UNIT_COUNT; unit++)
        if (strcmp(field_text(speed, "unit"), speed_unit_name(unit)) == 0)
            return field_number(speed, keys[unit]) / field_number(speed, "gbs");
    return 1;
}

static void explain_speeds(GString *out, const struct history *history, double roof_gbs) {
    const struct version *timed = history->timed;
    html(out, "<p class=note>Attempt %d ran with %s", timed->number,
         field_text(timed->speed, "sizes"));
    if (roof_gbs > 0)
        html(out,
             ", at %.0f%% of the roof: what this card can do for that work at the %.0f MHz it "
             "ran at",
             100 * field_number(timed->speed, "roof_share"),
             field_number(timed->speed, "clock_mhz"));
    html(out, ".");
    if (history->record_gbs > 0)
        html(out, " The record is the row %s of <code>peaklab bench</code>.",
             history->task->record);
    else if (history->task->record)
        html(out, " Run <code>peaklab bench %s</code> in this workspace to add the record.",
             history->task->record);
    html(out, "</p>");
}

void draw_speeds(GString *out, const struct history *history) {
    if (!history->timed)
        return;
    json_t *speed = history->timed->speed;
    const double share = field_number(speed, "roof_share"), scale = unit_per_gbs(speed);
    const struct {
        const char *name;
        double gbs;
    } marks[] = {{"reference", field_number(speed, "reference_gbs")},
                 {"record", history->record_gbs},
                 {"roof", share > 0 ? field_number(speed, "gbs") / share : 0}};
    g_autoptr(GPtrArray) versions = versions_to_chart(history, MOST_BARS, speed_score, NULL);
    double longest = fmax(marks[0].gbs, fmax(marks[1].gbs, marks[2].gbs));
    for (guint i = 0; i < versions->len; i++)
        longest = fmax(longest, speed_score(history, versions->pdata[i], NULL));

    html(out,
         "<figure class=speeds><figcaption>Speed <small>%s, measured on the "
         "%s</small></figcaption>\n",
         field_text(speed, "unit"), history->timed->card);
    for (guint i = 0; i < versions->len; i++) {
        const struct version *version = versions->pdata[i];
        const double rate = speed_score(history, version, NULL) * unit_per_gbs(version->speed);
        draw_bar(out, "own", attempt_label(version).text, rate / scale / longest,
                 text_figure(rate).text);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (marks[i].gbs > 0)
            draw_bar(out, marks[i].name, marks[i].name, marks[i].gbs / longest,
                     text_figure(scale * marks[i].gbs).text);
    explain_speeds(out, history, marks[2].gbs);
    html(out, "</figure>\n");
}

static json_t *count_of(const struct version *version, const char *metric) {
    return item_with(json_object_get(version->task, "counts"), "measure", metric);
}

static double count_score(G_GNUC_UNUSED const struct history *history,
                          const struct version *version, const void *metric) {
    json_t *count = count_of(version, metric);
    return count ? 1 / (1 + fabs(field_number(count, "cost"))) : 0;
}

static void draw_count(GString *out, const struct history *history, enum metric metric) {
    const char *name = metric_name(metric);
    g_autoptr(GPtrArray) versions = versions_to_chart(history, MOST_BARS, count_score, name);
    if (versions->len == 0)
        return;
    json_t *latest = count_of(versions->pdata[versions->len - 1], name);
    const double reference = field_number(latest, "reference_cost");
    const double limit = reference * field_number(latest, "slack");
    double longest = fmax(limit, DBL_MIN);
    for (guint i = 0; i < versions->len; i++)
        longest = fmax(longest, field_number(count_of(versions->pdata[i], name), "cost"));

    html(out, "<figure><figcaption>%s <small>counted; less is better</small></figcaption>\n",
         metric_label(metric));
    for (guint i = 0; i < versions->len; i++) {
        json_t *count = count_of(versions->pdata[i], name);
        const double cost = field_number(count, "cost");
        draw_bar(out, json_is_true(json_object_get(count, "passed")) ? "own" : "over",
                 attempt_label(versions->pdata[i]).text, cost / longest, text_figure(cost).text);
    }
    draw_bar(out, "reference", "reference", reference / longest, text_figure(reference).text);
    draw_bar(out, "roof", "limit", limit / longest, text_figure(limit).text);
    html(out, "</figure>\n");
}

void draw_counts(GString *out, const struct history *history) {
    const struct rubric *rubric = &history->task->rubric;
    for (size_t i = 0; i < rubric->target_count; i++)
        draw_count(out, history, rubric->targets[i].metric);
}
