// Writes the summary of a class, for the terminal and as JSON.
#include "grader/class/class_report.h"

#include "common/text.h"
#include "grader/output/terminal.h"

enum { SHOWN_FINDINGS = 5, SHOWN_NOTICES = 10, SHOWN_CAUSE_BYTES = 600 };

static void print_findings(FILE *out, const struct summary *summary) {
    for (int i = 0; i < SHOWN_FINDINGS && summary->findings[summary->commonest[i]]; i++)
        fprintf(out, "%s%s (%u)",
                i ? ", " : "Commonest findings: ", finding_name(summary->commonest[i]),
                summary->findings[summary->commonest[i]]);
    if (summary->findings[summary->commonest[0]])
        fputs(".\n", out);
}

static void print_notices(FILE *out, const struct summary *summary) {
    guint shown = 0;
    for (guint i = 0; i < summary->notices->len && shown < SHOWN_NOTICES; i++) {
        const struct notice *notice = &g_array_index(summary->notices, struct notice, i);
        if (notice_is_remark(notice))
            continue;
        print_styled(out, STYLE_WARNING, "%s  %-11s", shown++ ? "" : "\n", notice->effect);
        char cause[SHOWN_CAUSE_BYTES];
        text_copy(cause, sizeof cause, notice->cause);
        print_wrapped(out, 13, "%s%s%s%s", notice->student ? notice->student->id : "",
                      notice->student ? ": " : "", cause,
                      strlen(notice->cause) >= sizeof cause ? " ..." : "");
    }
    if (summary->notices->len > shown)
        fprintf(out, "%sproblems.csv lists %u %sto look over.\n", shown ? "\n" : "",
                summary->notices->len - shown, shown ? "more " : "");
}

static void print_changes(FILE *out, const GArray *changes) {
    if (changes->len > 0)
        fprintf(out, "\n%u mark%s changed since the last run; changes.csv lists each.\n",
                changes->len, changes->len == 1 ? " has" : "s have");
    for (guint i = 0; i < MIN(changes->len, SHOWN_NOTICES); i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        fputs("  ", out);
        print_wrapped(out, 2, "%s: %s", change->id, change_as_text(change));
    }
}

void print_summary(FILE *out, const struct summary *summary) {
    const guint *statuses = summary->statuses;
    fprintf(out, "Marks: %u final, %u pending, %u ungraded, %u held.\n", statuses[MARK_FINAL],
            statuses[MARK_PENDING], statuses[MARK_UNGRADED], statuses[MARK_HELD]);
    if (summary->scores.placings->len > 0)
        fprintf(out, "The median is %.4g of %.4g points%s.\n", summary->scores.median,
                summary->scores.whole, statuses[MARK_PENDING] ? " so far" : "");
    for (size_t t = 0; t < summary->class->tasks->len; t++) {
        const struct task_summary *task = &summary->tasks[t];
        fprintf(out, "  %s, %s: %u correct", task->task->lab->name, task->task->name, task->right);
        if (task->speeds.placings->len > 0)
            fprintf(out, ", at a median %.2f of the reference's speed", task->speeds.median);
        fputc('\n', out);
    }
    print_findings(out, summary);
    if (summary->similarity.resemblances->len > 0)
        fputs("Some files are alike: similar.html shows them.\n", out);
    print_changes(out, summary->changes);
    print_notices(out, summary);
}

static json_t *json_of_distribution(const struct distribution *distribution, const char *value) {
    json_t *bins = json_array(), *leaders = json_array();
    for (int i = 0; i < SUMMARY_BINS; i++)
        json_array_append_new(bins, json_integer(distribution->bins[i]));
    for (guint i = 0; i < MIN(distribution->placings->len, LEADER_COUNT); i++) {
        const struct placing *placing = &g_array_index(distribution->placings, struct placing, i);
        json_array_append_new(leaders, json_pack("{ss so}", "id", placing->student->id, value,
                                                 json_of_number(placing->value)));
    }
    return json_pack("{si so so so}", "count", distribution->placings->len, "median",
                     json_of_number(distribution->median), "tenths", bins, "leaders", leaders);
}

json_t *json_of_summary(const struct summary *summary) {
    json_t *statuses = json_object(), *tasks = json_array(), *findings = json_array();
    for (enum mark_status status = MARK_FINAL; status <= MARK_HELD; status++)
        json_object_set_new(statuses, mark_status_name(status),
                            json_integer(summary->statuses[status]));
    for (const struct task_summary *task = summary->tasks;
         task < summary->tasks + summary->class->tasks->len; task++)
        json_array_append_new(tasks,
                              json_pack("{ss ss si so}", "lab", task->task->lab->name, "task",
                                        task->task->name, "correct", task->right, "speeds",
                                        json_of_distribution(&task->speeds, "ratio")));
    for (int i = 0; i < FINDING_CODE_COUNT && summary->findings[summary->commonest[i]]; i++)
        json_array_append_new(findings,
                              json_pack("{ss si}", "code", finding_name(summary->commonest[i]),
                                        "students", summary->findings[summary->commonest[i]]));
    return json_pack("{si si so so so so so so so}", "format", JSON_FORMAT, "students",
                     summary->class->students->len, "card", json_of_text(summary->class->card),
                     "max_points", json_of_number(summary->scores.whole), "statuses", statuses,
                     "scores", json_of_distribution(&summary->scores, "points"), "tasks", tasks,
                     "findings", findings, "due", json_of_text(summary->class->deadlines));
}
