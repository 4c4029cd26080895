// Builds the summary of a class as a self-contained HTML page.
#include "grader/class/class_report.h"

#include "common/text.h"
#include "grader/output/html.h"

enum { SHOWN_FINDINGS = 12 };

static const char style[] =
    ":root{color-scheme:light dark}"
    "body{font:16px/1.45 system-ui,sans-serif;max-width:56rem;margin:2rem auto;padding:0 1rem}"
    "h2{margin-top:2.2rem;border-bottom:1px solid #8886}h3{margin:1.2rem 0 .3rem;font-size:1rem}"
    "table{border-collapse:collapse;width:100%}td,th{padding:.15rem .7rem .15rem 0;text-align:left;"
    "vertical-align:top}td{overflow-wrap:anywhere}th{white-space:nowrap;font-weight:500;width:1%}"
    ".n{text-align:right;white-space:nowrap;width:1%;font-variant-numeric:tabular-nums}"
    ".bar{background:#0072b2;height:1em;margin-top:.25em}"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;margin:0;padding-left:.8rem;"
    "border-left:3px solid #8886}";

GString *class_page_new(const char *title) {
    GString *page = g_string_new("");
    g_string_printf(page,
                    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
                    "<meta name=viewport content=\"width=device-width\">\n"
                    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                    "style-src 'unsafe-inline'\">\n<style>%s</style>\n",
                    style);
    html(page, "<title>%s</title>\n<h1>%s</h1>\n", title, title);
    return page;
}

static void add_student(GString *page, const struct student *student) {
    g_autofree char *link =
        g_uri_escape_string(student_file_name(student->id, ".txt"), NULL, false);
    html(page, "<a href=\"feedback/%s\">%s</a> %s", link, student->id, student->name);
}

static void add_bar(GString *page, const char *label, guint count, guint most) {
    html(page, "<tr><th>%s<td class=n>%u<td><div class=bar style=\"width:%u%%\"></div>\n", label,
         count, 100 * count / MAX(most, 1));
}

static void add_histogram(GString *page, const struct distribution *distribution) {
    guint most = 0;
    for (int i = 0; i < SUMMARY_BINS; i++)
        most = MAX(most, distribution->bins[i]);
    html(page, "<table>\n");
    for (int i = SUMMARY_BINS; i-- > 0;) {
        const double step = distribution->whole / 10;
        g_autofree char *label =
            i == SUMMARY_BINS - 1 ? g_strdup_printf("%.4g or more", distribution->whole)
                                  : g_strdup_printf("%.4g to under %.4g", i * step, (i + 1) * step);
        add_bar(page, label, distribution->bins[i], most);
    }
    html(page, "</table>\n");
}

// Adds the leaderboard, in which ties share a place. `unit` is NULL if the values are points.
static void add_leaders(GString *page, const struct distribution *distribution, const char *unit) {
    const struct placing *placings = (const struct placing *)distribution->placings->data;
    html(page, "<h3>Leaderboard</h3>\n<table>\n");
    for (guint i = 0, place = 0; i < MIN(distribution->placings->len, LEADER_COUNT); i++) {
        place = i > 0 && placings[i].value == placings[i - 1].value ? place : i + 1;
        html(page, "<tr><td class=n>%u<td>", place);
        add_student(page, placings[i].student);
        if (unit)
            html(page, "<td class=n>%s %s<td class=n>%.3f\n", text_count(placings[i].rate).text,
                 unit, placings[i].value);
        else
            html(page, "<td class=n>%.4g\n", placings[i].value);
    }
    html(page, "</table>\n");
}

static void add_task(GString *page, const struct summary *summary,
                     const struct task_summary *task) {
    html(page, "<h2>%s: %s</h2>\n<p>%u of %u are correct.", task->task->lab->name, task->task->name,
         task->right, summary->class->students->len);
    if (task->speeds.placings->len == 0) {
        html(page, "%s\n", task->task->rubric.fast_points > 0 ? " None has been timed." : "");
        return;
    }
    html(page, " Their speed on the %s, as a share of the reference's, has the median %.3f.\n",
         summary->class->card, task->speeds.median);
    add_histogram(page, &task->speeds);
    add_leaders(page, &task->speeds, speed_unit_name(task->task->rubric.unit));
}

static void add_notices(GString *page, const struct summary *summary) {
    html(page, "<h2>To look over</h2>\n%s", summary->notices->len ? "" : "Nothing.\n");
    html(page, "<table>\n");
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < summary->notices->len; i++) {
            const struct notice *notice = &g_array_index(summary->notices, struct notice, i);
            if (notice_is_remark(notice) != pass)
                continue;
            html(page, "<tr><th>%s<td>", notice->effect);
            if (notice->student)
                add_student(page, notice->student);
            html(page, "%s%s\n", notice->student ? ": " : "", notice->cause);
        }
    html(page, "</table>\n");
}

static void add_changes(GString *page, const GArray *changes) {
    if (changes->len == 0)
        return;
    html(page, "\n<h2>Marks that this run has changed</h2>\n<table>\n");
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        html(page, "<tr><th>%s<td>%s\n", change->id, change_as_text(change));
    }
    html(page, "</table>");
}

GString *summary_page(const struct summary *summary) {
    GString *page = class_page_new("Class summary");
    const guint *statuses = summary->statuses;
    html(page, "<p>Marks: %u final, %u pending, %u ungraded, %u held.\n<p>Written answers:",
         statuses[MARK_FINAL], statuses[MARK_PENDING], statuses[MARK_UNGRADED],
         statuses[MARK_HELD]);
    for (guint i = 0; i < summary->class->course->labs->len; i++) {
        const struct lab *lab = summary->class->course->labs->pdata[i];
        html(page, " <a href=\"answers/%s.html\">%s</a>", lab->name, lab->name);
    }
    html(page, "\n<p><a href=\"similar.html\">Similar files</a>");
    if (*summary->class->deadlines)
        html(page, "\n<p>Due: %s.", summary->class->deadlines);
    add_changes(page, summary->changes);
    if (summary->scores.placings->len > 0) {
        html(page, "\n<h2>Points</h2>\n<p>The median is %.4g of %.4g%s.\n", summary->scores.median,
             summary->scores.whole,
             statuses[MARK_PENDING] ? ", without the points that are pending" : "");
        add_histogram(page, &summary->scores);
        add_leaders(page, &summary->scores, NULL);
    }
    for (size_t t = 0; t < summary->class->tasks->len; t++)
        add_task(page, summary, &summary->tasks[t]);
    html(page, "<h2>The commonest findings</h2>\n<p>How many students got each.\n<table>\n");
    for (int i = 0; i < SHOWN_FINDINGS && summary->findings[summary->commonest[i]]; i++)
        add_bar(page, finding_name(summary->commonest[i]), summary->findings[summary->commonest[i]],
                summary->findings[summary->commonest[0]]);
    html(page, "</table>\n");
    add_notices(page, summary);
    return page;
}
