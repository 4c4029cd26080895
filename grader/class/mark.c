#include "grader/class/mark.h"

#include <math.h>

#include "grader/grading/score.h"

enum { DAY_S = 24 * 60 * 60 };

const char *mark_status_name(enum mark_status status) {
    static const char *const names[] = {[MARK_FINAL] = "final",
                                        [MARK_PENDING] = "pending",
                                        [MARK_UNGRADED] = "ungraded",
                                        [MARK_HELD] = "held"};
    return names[status];
}

G_GNUC_PRINTF(2, 3) static void say(GPtrArray *sentences, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(sentences, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static enum mark_status status_of_record(struct mark *mark, const struct record *record) {
    const struct task_result *result = &record->result;
    if (result->score.total.pending == 0)
        return MARK_FINAL;
    if (result->failure[0]) {
        say(mark->troubles, "%s of %s could not be graded: %s", result->task, result->lab,
            result->failure);
        return MARK_UNGRADED;
    }
    if (result_is_incomplete(result))
        say(mark->troubles,
            "%s of %s uses what peaklab cannot run here. It needs a GPU, or a mark by hand.",
            result->task, result->lab);
    else if (result->speed.state == SPEED_NOISY)
        say(mark->troubles, "The GPU was too noisy to time %s of %s.", result->task, result->lab);
    return MARK_PENDING;
}

static enum mark_status find_record(struct record *out, struct mark *mark,
                                    const struct class *class, const struct task *task) {
    const struct delivery *delivery = student_delivery(mark->student, task->lab->name, task->file);
    if (delivery && *delivery->stored) {
        if (record_read(out, class, task, delivery->stored))
            return status_of_record(mark, out);
        say(mark->troubles, "%s of %s has not been graded yet.", task->name, task->lab->name);
        return MARK_UNGRADED;
    }
    record_start(out, class, task, "");
    if (!delivery)
        say(mark->troubles, "%s/%s was not asked for when the download was read. Name it again.",
            task->lab->name, task->file);
    if (!delivery || delivery->is_held)
        return MARK_HELD;
    findings_add(&out->result.findings, FINDING_MISSING_FILE, NOWHERE, "%s was not handed in.",
                 task->file);
    out->result.verdict = VERDICT_WRONG;
    course_score(&out->result, class->course, task);
    return MARK_FINAL;
}

static void note_conditions(struct conditions *best, const struct conditions *conditions) {
    if (!best->toolkit[0] || (conditions->on_gpu && !best->on_gpu))
        *best = *conditions;
    if (conditions->lacks_confinement[0])
        memcpy(best->lacks_confinement, conditions->lacks_confinement,
               sizeof best->lacks_confinement);
}

// Whether the instructor has set the points of this lab, or with NULL of the whole.
static bool set_by_hand(struct points *points, struct mark *mark, const GPtrArray *rows,
                        const struct lab *lab) {
    for (guint i = 0; i < rows->len; i++) {
        const struct adjustment *row = rows->pdata[i];
        if (row->lab != lab || isnan(row->points))
            continue;
        *points = (struct points){row->points, .most = points->most};
        say(mark->reckoning, "The instructor has set %s to %g points.",
            lab ? lab->name : "the mark", row->points);
        return true;
    }
    return false;
}

static void mark_labs(struct mark *mark, const struct class *class, const GPtrArray *rows) {
    g_autofree struct record *record = g_new(struct record, 1);
    struct task_result *result = mark->results;
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        const guint trouble_count = mark->troubles->len;
        enum mark_status status = MARK_FINAL;
        for (size_t t = 0; t < lab->task_count; t++) {
            const enum mark_status of_task = find_record(record, mark, class, &lab->tasks[t]);
            status = MAX(status, of_task);
            *result++ = record->result;
            note_conditions(&mark->conditions, &record->conditions);
            points_add(&mark->labs[i], record->result.score.total);
        }
        if (set_by_hand(&mark->labs[i], mark, rows, lab))
            g_ptr_array_set_size(mark->troubles, (int)trouble_count);
        else
            mark->status = MAX(mark->status, status);
        points_add(&mark->total, mark->labs[i]);
    }
}

// Canvas says only that a file is late, which counts as one day.
static double days_after_due(const struct student *student, const struct course *course) {
    if (student->time_s && course->due_s)
        return fmax(0, (double)(student->time_s - course->due_s) / DAY_S);
    return student->is_late;
}

static void apply_lateness(struct mark *mark, const struct course *course, const GPtrArray *rows) {
    double days = days_after_due(mark->student, course), extension_days = 0;
    for (guint i = 0; i < rows->len; i++) {
        const struct adjustment *row = rows->pdata[i];
        days = isnan(row->days_late) ? days : row->days_late;
        extension_days = isnan(row->extension_days) ? extension_days : row->extension_days;
    }
    if (extension_days > 0)
        say(mark->reckoning, "Extension, in days: %g.", extension_days);
    mark->days_late = fmax(0, ceil(days - extension_days));
    const double share = fmin(1, mark->days_late * course->late_percent / 100);
    mark->late_penalty = share * mark->total.earned;
    mark->total.earned -= mark->late_penalty;
    mark->total.pending *= 1 - share;
    if (share > 0)
        say(mark->reckoning, "Days late: %g. That costs %g%%, or %.4g points.", mark->days_late,
            100 * share, mark->late_penalty);
}

static void apply_additions(struct mark *mark, const GPtrArray *rows) {
    for (guint i = 0; i < rows->len; i++) {
        const struct adjustment *row = rows->pdata[i];
        if (!isnan(row->add)) {
            mark->added += row->add;
            say(mark->reckoning, "The instructor adds %+g points.", row->add);
        }
        if (*row->note)
            say(mark->reckoning, "From the instructor: %s", row->note);
    }
    mark->total.earned = fmax(0, mark->total.earned + mark->added);
}

struct mark mark_of(const struct class *class, const struct student *student) {
    const struct course *course = class->course;
    struct mark mark = {student, .labs = g_new0(struct points, course->labs->len),
                        .results = g_new(struct task_result, course_task_count(course)),
                        .reckoning = g_ptr_array_new_with_free_func(g_free),
                        .troubles = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) rows = class_adjustments_for(class, student);
    mark_labs(&mark, class, rows);
    if (set_by_hand(&mark.total, &mark, rows, NULL)) {
        mark.status = MARK_FINAL;
        g_ptr_array_set_size(mark.troubles, 0);
    } else {
        apply_lateness(&mark, course, rows);
    }
    apply_additions(&mark, rows);
    mark.total.earned = round(100 * mark.total.earned) / 100;
    return mark;
}

void mark_clear(struct mark *mark) {
    g_free(mark->labs);
    g_free(mark->results);
    g_ptr_array_unref(mark->reckoning);
    g_ptr_array_unref(mark->troubles);
}
