#include "grader/class/publish.h"

#include "grader/reports/class_report.h"

// Takes over the text.
static bool write_report(const struct class *class, const char *name, GString *text,
                         GError **error) {
    g_autoptr(GString) owned = text;
    return class_write(class, name, owned->str, error);
}

static GString *text_of_json(json_t *value) {
    g_autofree char *text = json_as_text(value, JSON_STYLE);
    return g_string_new(text);
}

static bool write_students_own(const struct class *class, const struct mark *mark, GError **error) {
    g_autofree char *name = student_file_name(mark->student, "");
    g_autofree char *feedback = g_strconcat("feedback/", name, ".txt", NULL);
    g_autofree char *result = g_strconcat("results/", name, ".json", NULL);
    return write_report(class, feedback, feedback_of(class->course, mark), error) &&
           write_report(class, result, text_of_json(json_of_mark(class->course, mark)), error);
}

static bool publish_marks(struct summary *summary, struct gradebook *gradebook, GError **error) {
    const struct class *class = summary->class;
    g_autoptr(GString) grades = grades_csv_start(class->course);
    bool ok = true;
    for (guint i = 0; ok && i < class->roster->students->len; i++) {
        struct mark mark = mark_of(class, class->roster->students->pdata[i]);
        summary_add(summary, &mark);
        grades_csv_add(grades, class->course, &mark);
        const struct points *final = mark.status == MARK_FINAL ? &mark.total : NULL;
        const char *refusal = gradebook ? gradebook_enter(gradebook, mark.student, final) : NULL;
        if (refusal)
            summary_add_notice(summary, mark.student,
                               refusal == gradebook_excused ? "remark" : "unmatched", refusal);
        ok = write_students_own(class, &mark, error);
        mark_clear(&mark);
    }
    return ok && write_report(class, "grades.csv", g_steal_pointer(&grades), error);
}

static void check_lateness_is_known(struct summary *summary) {
    const struct class *class = summary->class;
    const char *layout = class->roster->layout;
    if (class->course->late_percent == 0 || strcmp(layout, "canvas") == 0)
        return;
    if (strcmp(layout, "gradescope") != 0)
        summary_add_notice(summary, NULL, "remark",
                           "This download does not say who was late, so the late penalty follows "
                           "only days_late in adjustments.csv.");
    else if (!class->course->due_s)
        summary_add_notice(summary, NULL, "unmatched",
                           "The course file has a late penalty, and no `due`.");
}

static void add_class_notices(struct summary *summary, const struct gradebook *gradebook) {
    const struct class *class = summary->class;
    for (guint i = 0; i < class->roster->strays->len; i++)
        summary_add_notice(summary, NULL, "unmatched", class->roster->strays->pdata[i]);
    for (guint i = 0; i < class->adjustments->len; i++) {
        const char *id = g_array_index(class->adjustments, struct adjustment, i).id;
        g_autofree char *cause = g_strdup_printf(
            "adjustments.csv has a row for %s, which is the id of no one student in the download.",
            id);
        if (!roster_find(class->roster, id))
            summary_add_notice(summary, NULL, "unmatched", cause);
    }
    for (guint i = 0; gradebook && i < gradebook->remarks->len; i++)
        summary_add_notice(summary, NULL, "remark", gradebook->remarks->pdata[i]);
    check_lateness_is_known(summary);
}

static bool publish_answers(const struct class *class, GError **error) {
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        g_autofree char *name = g_strdup_printf("answers/%s.html", lab->name);
        if (!write_report(class, name, answers_page(class, lab), error))
            return false;
    }
    return true;
}

// A gradebook.csv from an earlier run would no longer agree with the rest, so it gets another name.
static bool publish_gradebook(struct summary *summary, const struct gradebook *gradebook,
                              GError **error) {
    const struct class *class = summary->class;
    if (gradebook)
        return write_report(class, "gradebook.csv", sheet_bytes(gradebook->sheet), error);
    g_autofree char *path = class_path(class, "gradebook.csv");
    g_autofree char *aside = class_path(class, "gradebook-outdated.csv");
    if (rename(path, aside) == 0)
        summary_add_notice(summary, NULL, "remark",
                           "The last gradebook.csv is now gradebook-outdated.csv. Give --gradebook "
                           "for a new one.");
    return true;
}

bool publish(struct summary *summary, struct gradebook *gradebook, GError **error) {
    const struct class *class = summary->class;
    if (!publish_marks(summary, gradebook, error))
        return false;
    add_class_notices(summary, gradebook);
    summary_finish(summary);
    return publish_gradebook(summary, gradebook, error) &&
           write_report(class, "problems.csv", problems_csv(summary), error) &&
           write_report(class, "summary.json", text_of_json(json_of_summary(summary)), error) &&
           write_report(class, "summary.html", summary_page(summary), error) &&
           publish_answers(class, error);
}
