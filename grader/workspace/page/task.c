// Draws a task's part of the page: its charts, and then its attempts, the latest first.
#include "grader/workspace/page/parts.h"

const char *finding_style(json_t *finding) {
    enum finding_code code;
    const bool is_known = finding_code_from_name(&code, field_text(finding, "code"));
    return is_known && finding_severity(code) == SEVERITY_WRONG ? "bad" : "warn";
}

static struct points points_in(json_t *holder) {
    return (struct points){field_number(holder, "points"), field_number(holder, "pending_points"),
                           field_number(holder, "max_points")};
}

void html_points(GString *out, struct points points) {
    if (points.pending > 0 && points.pending == points.most) {
        html(out, "<span class=points>%.4g pending</span>", points.pending);
        return;
    }
    html(out, "<span class=points><b>%.4g</b>/%.4g", points.earned, points.most);
    if (points.pending > 0)
        html(out, " <small>(%.4g pending)</small>", points.pending);
    html(out, "</span>");
}

void html_meter(GString *out, struct points points) {
    const double percent = points.most > 0 ? 100 / points.most : 0;
    html(out,
         "<span class=meter><i class=earned style='width:%.1f%%'></i>"
         "<i class=pending style='width:%.1f%%'></i></span>",
         percent * points.earned, percent * points.pending);
}

static struct short_text time_text(const char *iso8601) {
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso8601, NULL);
    g_autoptr(GDateTime) local = time ? g_date_time_to_local(time) : NULL;
    g_autofree char *text = local ? g_date_time_format(local, "%-d %b %H:%M") : NULL;
    struct short_text out;
    text_copy(out.text, sizeof out.text, text ? text : "");
    return out;
}

static void draw_verdict(GString *out, const struct version *version) {
    json_t *correct = json_object_get(version->task, "correct");
    json_t *first = json_array_get(json_object_get(version->task, "findings"), 0);
    if (first)
        html(out, "<span class='pill %s'>%s</span>", finding_style(first),
             field_text(first, "code"));
    else if (json_is_true(correct))
        html(out, "<span class='pill good'>correct</span>");
    else
        html(out, "<span class=pill>%s</span>", json_is_false(correct) ? "wrong" : "undecided");
}

static bool is_at_least(const struct version *version) {
    return json_is_true(json_object_get(version->predicted, "at_least"));
}

static void draw_summary(GString *out, const struct version *version) {
    html(out, "<summary><b>Attempt");
    if (version->first_number < version->number)
        html(out, "s %d to", version->first_number);
    html(out, " %d</b> ", version->number);
    draw_verdict(out, version);
    if (version->speed)
        html(out, " <span>%.3f of the reference</span>", field_number(version->speed, "ratio"));
    else if (version->predicted)
        html(out, " <span>predicted: %s%s of the reference</span>",
             is_at_least(version) ? "at most " : "",
             text_ratio(field_number(version->predicted, "ratio")).text);
    html(out, " <small class=when>%s, %s</small> ", time_text(version->time).text,
         version->on_gpu ? version->card : "simulator");
    html_points(out, points_in(version->task));
    html(out, "</summary>\n");
}

static void describe_groups(GString *out, const struct version *version) {
    json_t *groups = json_object_get(version->task, "groups");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        json_t *group = json_array_get(groups, i);
        const double passed = field_number(group, "passed"), cases = field_number(group, "cases");
        html(out, "<li class=%s>%s: %.0f of %.0f", passed == cases ? "pass" : "miss",
             field_text(group, "group"), passed, cases);
    }
    if (json_array_size(groups) == 0)
        html(out, "<li>it was not run");
    json_t *agreement = json_object_get(version->task, "agreement");
    if (json_is_object(agreement))
        html(out, "<li>on the GPU your timer gave %s GFLOPS, and the grader's %s",
             text_figure(field_number(agreement, "reported_gflops")).text,
             text_figure(field_number(agreement, "gflops")).text);
}

static void describe_prediction(GString *out, const struct version *version) {
    json_t *predicted = version->predicted;
    if (predicted)
        html(out,
             "<li>predicted for the %s: %s%s of the reference<li>predicted time: %s%.3g ms with %s",
             field_text(predicted, "card"), is_at_least(version) ? "at most " : "",
             text_ratio(field_number(predicted, "ratio")).text,
             is_at_least(version) ? "at least " : "", field_number(predicted, "time_ms"),
             field_text(predicted, "sizes"));
    else if (*field_text(version->task, "why_no_prediction"))
        html(out, "<li>no prediction: %s", field_text(version->task, "why_no_prediction"));
}

// Describes what earns the efficiency points: any graded counts, and the prediction.
static void describe_efficiency(GString *out, const struct version *version) {
    json_t *counts = json_object_get(version->task, "counts");
    for (size_t i = 0; i < json_array_size(counts); i++) {
        json_t *count = json_array_get(counts, i);
        const char *name = field_text(count, "measure");
        const bool passed = json_is_true(json_object_get(count, "passed"));
        enum metric metric;
        html(
            out, "<li class=%s>%s: %s, %s %s", passed ? "pass" : "miss",
            metric_from_name(&metric, name) ? metric_label(metric) : name,
            text_figure(field_number(count, "cost")).text, passed ? "within" : "over the limit of",
            text_figure(field_number(count, "slack") * field_number(count, "reference_cost")).text);
    }
    describe_prediction(out, version);
    if (json_array_size(counts) == 0 && !version->predicted)
        html(out, "<li>not rated");
}

static void describe_speed(GString *out, const struct version *version) {
    json_t *speed = version->speed;
    if (speed)
        html(out, "<li>%.3f of the reference, from %.3f to %.3f over %.0f pairs<li>%s ms with %s",
             field_number(speed, "ratio"), field_number(speed, "ratio_low"),
             field_number(speed, "ratio_high"), field_number(speed, "pairs"),
             text_figure(field_number(speed, "time_ms")).text, field_text(speed, "sizes"));
    else if (!version->on_gpu && json_is_true(json_object_get(version->task, "correct")))
        html(out, "<li>only a GPU can time it");
    else
        html(out, "<li>not timed");
}

// Draws the parts of the score that have points. Correctness is shown even if it has none.
static void draw_parts(GString *out, const struct version *version) {
    static const struct {
        const char *name;
        void (*describe)(GString *, const struct version *);
    } parts[] = {
        {"correct", describe_groups}, {"efficient", describe_efficiency}, {"fast", describe_speed}};
    html(out, "<div class=parts>");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const struct points points =
            points_in(json_object_get(json_object_get(version->task, "parts"), parts[i].name));
        if (i > 0 && points.most == 0)
            continue;
        html(out, "<div><h4>%s ", parts[i].name);
        if (points.most > 0)
            html_points(out, points);
        html(out, "</h4><ul>");
        parts[i].describe(out, version);
        html(out, "</ul></div>\n");
    }
    html(out, "</div>\n");
}

static void draw_findings(GString *out, const struct version *version, const char *id) {
    json_t *findings = json_object_get(version->task, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        const double line = field_number(finding, "line");
        html(out, "<div class='finding %s'><h4>%s", finding_style(finding),
             field_text(finding, "code"));
        if (line > 0)
            html(out, " <a href='#%s-%.0f'>line %.0f</a>", id, line, line);
        html(out, "</h4><p>");
        html_message(out, field_text(finding, "message"));
        html(out, "</p></div>\n");
    }
    if (*field_text(version->task, "failure"))
        html(out, "<div class=finding><h4>The kit or the machine failed</h4><p>%s</p></div>\n",
             field_text(version->task, "failure"));
}

static void draw_version(GString *out, const struct history *history, size_t index, bool is_open) {
    const struct version *version = &history->versions[index];
    g_autofree char *id =
        g_strdup_printf("%s-%s-%d", history->task->lab->name, history->task->name, version->number);
    html(out, "<details%s>", is_open ? " open" : "");
    draw_summary(out, version);
    draw_parts(out, version);
    html(out, "<div class=causes><div>");
    draw_findings(out, version, id);
    html(out, "</div><div>");
    draw_cell_map(out, json_object_get(version->plot_data, "map"));
    json_t *requests = json_object_get(version->plot_data, "requests");
    for (size_t i = 0; i < json_array_size(requests); i++)
        draw_request(out, json_array_get(requests, i));
    html(out, "</div></div>\n");
    draw_source(out, version, index > 0 ? version[-1].source : NULL, id);
    if (*field_text(version->task, "output"))
        html(out, "<h4>It printed</h4><pre>%s</pre>", field_text(version->task, "output"));
    html(out, "</details>\n");
}

void draw_task(GString *out, const struct history *history, bool opens_latest) {
    if (history->count == 0)
        return;
    html(out, "<article><h3><code>%s</code> <small>in %s</small></h3>\n<div class=charts>",
         history->task->name, history->task->file);
    if (!history->latest[MEASURED] && !history->latest[PREDICTED])
        draw_roofline(out, history, MEASURED);
    for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++)
        if (history->latest[origin]) {
            draw_roofline(out, history, origin);
            draw_speeds(out, history, origin);
        }
    draw_busy(out, history);
    draw_counts(out, history);
    html(out, "</div>\n");
    for (size_t i = history->count; i-- > 0;)
        draw_version(out, history, i, opens_latest && i + 1 == history->count);
    html(out, "</article>\n");
}
