#include "grader/class/summary.h"

#include <math.h>
#include <stdlib.h>

#include "common/ordering.h"
#include "common/text.h"
#include "grader/grading/result/samples.h"
#include "grader/grading/result/score.h"

static struct distribution distribution_new(double whole) {
    return (struct distribution){g_array_new(false, false, sizeof(struct placing)), .whole = whole};
}

static void free_string(void *string) {
    g_string_free(string, true);
}

struct summary summary_start(const struct class *class) {
    struct summary summary = {class,
                              .scores = distribution_new(0),
                              .tasks = g_new0(struct task_summary, class->tasks->len),
                              .notices = g_array_new(false, false, sizeof(struct notice)),
                              .assumptions = g_ptr_array_new(),
                              .assumed_ids = g_ptr_array_new_with_free_func(free_string),
                              .changes = g_array_new(false, false, sizeof(struct change)),
                              .similarity = similarity_start()};
    for (guint t = 0; t < class->tasks->len; t++)
        summary.tasks[t] =
            (struct task_summary){class->tasks->pdata[t], .speeds = distribution_new(1)};
    return summary;
}

void summary_add_notice(struct summary *summary, const struct student *student, const char *effect,
                        const char *cause) {
    const struct notice notice = {student, effect, text_keep(cause)};
    g_array_append_val(summary->notices, notice);
}

// Adds the student's id to the list for this cause. Students with the same cause share one notice,
// since a cause often applies to the whole class.
static void add_assumption(struct summary *summary, const char *cause, const char *id) {
    guint index = summary->assumptions->len;
    if (!g_ptr_array_find_with_equal_func(summary->assumptions, cause, g_str_equal, &index)) {
        sentences_add(summary->assumptions, "%s", cause);
        g_ptr_array_add(summary->assumed_ids, g_string_new(""));
    }
    GString *ids = summary->assumed_ids->pdata[index];
    g_string_append_printf(ids, "%s%s", ids->len ? ", " : "", id);
}

static void add_each_notice(struct summary *summary, const struct student *student,
                            const char *effect, const GPtrArray *causes) {
    for (guint i = 0; i < causes->len; i++)
        summary_add_notice(summary, student, effect, causes->pdata[i]);
}

void summary_add(struct summary *summary, const struct mark *mark) {
    summary->statuses[mark->status]++;
    summary->scores.whole = mark->total.most;
    const struct placing score = {mark->student, .value = mark->total.earned};
    if (mark->status <= MARK_PENDING)
        g_array_append_val(summary->scores.placings, score);
    summary->waiting_for_gpu += mark->waits_for_gpu;
    summary->waiting_for_written += mark->waits_for_written;
    similarity_add(&summary->similarity, summary->class, mark);
    bool got[FINDING_CODE_COUNT] = {false};
    for (size_t t = 0; t < summary->class->tasks->len; t++) {
        const struct task_result *result = &mark->results[t];
        summary->tasks[t].right += result->verdict == VERDICT_RIGHT;
        if (result_is_ranked(result)) {
            const struct placing speed = {mark->student, result->speed.ratio.median,
                                          speed_rate(result, result->speed.time_s)};
            g_array_append_val(summary->tasks[t].speeds.placings, speed);
        }
        for (size_t i = 0; i < result->findings.count; i++)
            got[result->findings.items[i].code] = true;
    }
    for (int code = 0; code < FINDING_CODE_COUNT; code++)
        summary->findings[code] += got[code];
    add_each_notice(summary, mark->student, mark->status == MARK_HELD ? "held" : "remark",
                    mark->remarks);
    add_each_notice(summary, mark->student, mark_status_name(mark->status), mark->troubles);
    for (guint i = 0; i < mark->assumptions->len; i++)
        add_assumption(summary, mark->assumptions->pdata[i], mark->student->id);
}

static int greatest_first(const void *a, const void *b) {
    return COMPARE(((const struct placing *)b)->value, ((const struct placing *)a)->value);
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

static void finish_notices(struct summary *summary) {
    const struct class *class = summary->class;
    add_each_notice(summary, NULL, "unmatched", class->file->strays);
    add_each_notice(summary, NULL, "unmatched", class->unmatched);
    for (guint i = 0; i < summary->assumptions->len; i++)
        summary_add_notice(
            summary, NULL, "assumed",
            text_keep_format("%s This concerns: %s.", (const char *)summary->assumptions->pdata[i],
                             ((const GString *)summary->assumed_ids->pdata[i])->str));
    if (summary->waiting_for_written > 0)
        summary_add_notice(
            summary, NULL, "pending",
            text_keep_format(
                "The written answers of %u student%s have no points yet. Read answers/, "
                "and enter them in " WRITTEN_FILE ".",
                summary->waiting_for_written, text_plural(summary->waiting_for_written)));
    if (class->changed_labs)
        summary_add_notice(
            summary, NULL, "remark",
            text_keep_format(
                "The rules for %s have changed since this class was marked. Its marks are "
                "kept, and nothing is graded until --regrade all.",
                class->changed_labs));
    add_each_notice(summary, NULL, "remark", class->remarks);
    if (class->gradebook)
        add_each_notice(summary, NULL, "remark", class->gradebook->remarks);
}

void summary_finish(struct summary *summary) {
    finish_notices(summary);
    similarity_finish(&summary->similarity, summary->class);
    finish_distribution(&summary->scores);
    for (size_t t = 0; t < summary->class->tasks->len; t++)
        finish_distribution(&summary->tasks[t].speeds);
    for (int code = 0; code < FINDING_CODE_COUNT; code++)
        summary->commonest[code] = code;
    qsort_r(summary->commonest, FINDING_CODE_COUNT, sizeof *summary->commonest, commonest_first,
            summary->findings);
}

void summary_clear(struct summary *summary) {
    g_array_unref(summary->scores.placings);
    for (size_t t = 0; t < summary->class->tasks->len; t++)
        g_array_unref(summary->tasks[t].speeds.placings);
    g_free(summary->tasks);
    g_array_unref(summary->notices);
    g_ptr_array_unref(summary->assumptions);
    g_ptr_array_unref(summary->assumed_ids);
    g_array_unref(summary->changes);
    similarity_clear(&summary->similarity);
}

bool notice_is_remark(const struct notice *notice) {
    return strcmp(notice->effect, "remark") == 0;
}

bool summary_needs_decision(const struct summary *summary) {
    for (guint i = 0; i < summary->notices->len; i++)
        if (!notice_is_remark(&g_array_index(summary->notices, struct notice, i)))
            return true;
    return summary->statuses[MARK_HELD] > 0;
}
