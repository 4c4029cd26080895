#include "grader/class/summary.h"

#include <math.h>
#include <stdlib.h>

#include "grader/grading/samples.h"

static struct distribution distribution_new(double whole) {
    return (struct distribution){g_array_new(false, false, sizeof(struct placing)), .whole = whole};
}

static void clear_notice(void *notice) {
    g_free(((struct notice *)notice)->cause);
}

struct summary summary_start(const struct class *class) {
    struct summary summary = {class, .scores = distribution_new(0),
                              .tasks =
                                  g_new0(struct task_summary, course_task_count(class->course)),
                              .notices = g_array_new(false, false, sizeof(struct notice))};
    g_array_set_clear_func(summary.notices, clear_notice);
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        for (size_t t = 0; t < lab->task_count; t++)
            summary.tasks[summary.task_count++] =
                (struct task_summary){&lab->tasks[t], .speeds = distribution_new(1)};
    }
    return summary;
}

void summary_add_notice(struct summary *summary, const struct student *student, const char *effect,
                        const char *cause) {
    const struct notice notice = {student, effect, g_utf8_make_valid(cause, -1)};
    g_array_append_val(summary->notices, notice);
}

static void add_notices(struct summary *summary, const struct mark *mark) {
    const struct student *student = mark->student;
    for (guint i = 0; i < student->remarks->len; i++)
        summary_add_notice(summary, student, mark->status == MARK_HELD ? "held" : "remark",
                           student->remarks->pdata[i]);
    for (guint i = 0; i < mark->troubles->len; i++)
        summary_add_notice(summary, student, mark_status_name(mark->status),
                           mark->troubles->pdata[i]);
    if (student->is_late && mark->days_late == 1 && mark->late_penalty > 0)
        summary_add_notice(summary, student, "remark",
                           "Canvas says late, but not by how much, so it counts as one day unless "
                           "days_late in adjustments.csv says otherwise.");
}

void summary_add(struct summary *summary, const struct mark *mark) {
    summary->statuses[mark->status]++;
    summary->scores.whole = mark->total.most;
    const struct placing score = {mark->student, .value = mark->total.earned};
    if (mark->status <= MARK_PENDING)
        g_array_append_val(summary->scores.placings, score);
    bool got[FINDING_CODE_COUNT] = {false};
    for (size_t t = 0; t < summary->task_count; t++) {
        const struct task_result *result = &mark->results[t];
        summary->tasks[t].right += result->verdict == VERDICT_RIGHT;
        if (result->verdict == VERDICT_RIGHT && result->speed.state == SPEED_MEASURED) {
            const struct placing speed = {mark->student, result->speed.ratio.median,
                                          speed_rate(result, result->speed.time_s)};
            g_array_append_val(summary->tasks[t].speeds.placings, speed);
        }
        for (size_t i = 0; i < result->findings.count; i++)
            got[result->findings.items[i].code] = true;
    }
    for (int code = 0; code < FINDING_CODE_COUNT; code++)
        summary->findings[code] += got[code];
    add_notices(summary, mark);
}

static int greatest_first(const void *a, const void *b) {
    const double first = ((const struct placing *)a)->value;
    const double second = ((const struct placing *)b)->value;
    return (first < second) - (first > second);
}

static void finish_distribution(struct distribution *distribution) {
    g_array_sort(distribution->placings, greatest_first);
    const struct placing *placings = (const struct placing *)distribution->placings->data;
    const guint count = distribution->placings->len;
    for (guint i = 0; i < count; i++) {
        const double tenths = floor(10 * placings[i].value / distribution->whole + 1e-6);
        distribution->bins[(int)fmin(SUMMARY_BINS - 1, tenths)]++;
    }
    distribution->median =
        count ? (placings[(count - 1) / 2].value + placings[count / 2].value) / 2 : NAN;
}

static int commonest_first(const void *a, const void *b, void *counts) {
    const enum finding_code first = *(const enum finding_code *)a;
    const enum finding_code second = *(const enum finding_code *)b;
    const int more = (int)((guint *)counts)[second] - (int)((guint *)counts)[first];
    return more ? more : (int)first - (int)second;
}

void summary_finish(struct summary *summary) {
    finish_distribution(&summary->scores);
    for (size_t t = 0; t < summary->task_count; t++)
        finish_distribution(&summary->tasks[t].speeds);
    for (int code = 0; code < FINDING_CODE_COUNT; code++)
        summary->commonest[code] = code;
    qsort_r(summary->commonest, FINDING_CODE_COUNT, sizeof *summary->commonest, commonest_first,
            summary->findings);
}

void summary_clear(struct summary *summary) {
    g_array_unref(summary->scores.placings);
    for (size_t t = 0; t < summary->task_count; t++)
        g_array_unref(summary->tasks[t].speeds.placings);
    g_free(summary->tasks);
    g_array_unref(summary->notices);
}

guint summary_count_notices(const struct summary *summary, const char *effect) {
    guint count = 0;
    for (guint i = 0; i < summary->notices->len; i++)
        count += strcmp(g_array_index(summary->notices, struct notice, i).effect, effect) == 0;
    return count;
}
