// Writes all the reports in a class's folder, from the grades that are stored so far.
#include "grader/class/class_report.h"

#include <unistd.h>

#include "grader/class/last_marks.h"
#include "grader/class/mark.h"

// Writes a report in the class's folder, and frees `text`.
static bool write_report(const struct class *class, const char *name, GString *text,
                         GError **error) {
    g_autoptr(GString) owned = text;
    return class_write(class, name, owned->str, error);
}

static GString *text_of_json(json_t *value) {
    g_autofree char *text = json_as_text(value, JSON_STYLE);
    return g_string_new(text);
}

// Returns the name of a student's file in feedback/ or results/.
static const char *own_file(const char *folder, const char *id, const char *suffix) {
    return text_keep_format("%s/%s", folder, student_file_name(id, suffix));
}

static void enter_in_gradebook(struct summary *summary, const struct mark *mark,
                               const char *feedback) {
    const struct student *student = mark->student;
    const char *refusal =
        gradebook_enter(summary->class->gradebook, student->person,
                        mark->status == MARK_FINAL ? &mark->total : NULL, feedback);
    const bool is_anonymous =
        !student->person && student->senders->len > 0 &&
        ((const struct sender *)student->senders->pdata[0])->layout == LAYOUT_CANVAS_ANONYMOUS;
    if (is_anonymous)
        refusal = "Canvas imports no marks for an anonymous assignment. Enter this one in "
                  "SpeedGrader, or post the grades and give a new download, which has the names.";
    if (refusal)
        summary_add_notice(summary, student, refusal == gradebook_excused ? "remark" : "unmatched",
                           refusal);
}

// Returns why the mark is not final, or NULL.
static const char *obstacle_of(const struct mark *mark) {
    if (mark->troubles->len > 0)
        return mark->troubles->pdata[0];
    if (mark->status == MARK_HELD)
        return "It is unclear which file to grade; problems.csv says why.";
    return mark->waits_for_gpu ? "Some points wait for a GPU." : NULL;
}

static char *name_senders(const struct student *student) {
    GString *names = g_string_new("");
    for (guint i = 0; i < student->senders->len; i++) {
        const struct sender *sender = student->senders->pdata[i];
        g_string_append_printf(names, "%s%s", i ? " and " : "",
                               *sender->name ? sender->name : sender->id);
    }
    return g_string_free(names, false);
}

// Writes the student's feedback and result, adds the mark to the summary and the gradebook, and
// adds the student's entry for marks.json to `students`.
static bool publish_mark(json_t *students, struct summary *summary, const struct mark *mark,
                         GError **error) {
    const struct class *class = summary->class;
    const char *id = mark->student->id;
    g_autoptr(GString) feedback = feedback_of(class, mark);
    json_auto_t *result = json_of_mark(class, mark);
    summary_add(summary, mark);
    if (class->gradebook)
        enter_in_gradebook(summary, mark, feedback->str);
    json_t *last = json_object_get(class->last_marks, "students");
    g_autofree char *senders = name_senders(mark->student);
    json_object_set_new(students, id, last_marks_new_student(result, senders));
    if (json_object_size(last) > 0)
        changes_add(summary->changes, class, id, json_object_get(last, id),
                    json_object_get(students, id), obstacle_of(mark));
    return class_write(class, own_file("feedback", id, ".txt"), feedback->str, error) &&
           write_report(class, own_file("results", id, ".json"), text_of_json(json_incref(result)),
                        error);
}

// Reports each id that has left the class as a change, and removes its feedback and result. An id
// leaves when its work turns out to be a group's or another student's.
static void drop_former_students(struct summary *summary, const json_t *students) {
    const struct class *class = summary->class;
    const char *id;
    json_t *entry;
    json_object_foreach (json_object_get(class->last_marks, "students"), id, entry) {
        if (json_object_get(students, id))
            continue;
        changes_add(summary->changes, class, id, entry, NULL, NULL);
        unlink(class_path(class, own_file("feedback", id, ".txt")));
        unlink(class_path(class, own_file("results", id, ".json")));
    }
}

static bool publish_marks(json_t *students, struct summary *summary, GError **error) {
    const struct class *class = summary->class;
    g_autoptr(GString) grades = grades_csv_start(class);
    bool ok = true;
    for (guint i = 0; ok && i < class->students->len; i++) {
        struct mark mark = mark_of(class, class->students->pdata[i]);
        grades_csv_add(grades, class, &mark);
        ok = publish_mark(students, summary, &mark, error);
        mark_clear(&mark);
    }
    if (!ok)
        return false;
    drop_former_students(summary, students);
    return class_write(class, "grades.csv", grades->str, error);
}

static bool publish_answers(const struct class *class, GError **error) {
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        const char *name = text_keep_format("answers/%s.html", lab->name);
        if (!write_report(class, name, answers_page(class, lab), error))
            return false;
    }
    return written_sheet_update(class, error);
}

// Renames an earlier run's gradebook.csv if this run writes none, as it would no longer agree with
// the other reports. This is done before anything else is written, since this run may fail.
static void set_gradebook_aside(struct summary *summary) {
    const struct class *class = summary->class;
    const char *path = class_path(class, "gradebook.csv");
    const char *aside = class_path(class, "gradebook-outdated.csv");
    if (!class->gradebook && rename(path, aside) == 0)
        summary_add_notice(summary, NULL, "remark",
                           "The last gradebook.csv is now gradebook-outdated.csv. Give --gradebook "
                           "for a new one.");
}

static bool publish_summary(const struct summary *summary, GError **error) {
    const struct class *class = summary->class;
    g_autofree char *earlier = NULL;
    g_file_get_contents(class_path(class, "changes.csv"), &earlier, NULL, NULL);
    return (!class->gradebook ||
            write_report(class, "gradebook.csv", sheet_bytes(class->gradebook->sheet), error)) &&
           write_report(class, "problems.csv", problems_csv(summary), error) &&
           write_report(class, "similar.csv", similar_csv(&summary->similarity), error) &&
           write_report(class, "similar.html", similar_page(summary), error) &&
           write_report(class, "summary.json", text_of_json(json_of_summary(summary)), error) &&
           write_report(class, "summary.html", summary_page(summary), error) &&
           write_report(class, "changes.csv", changes_csv(summary, earlier), error);
}

// Writes the reports, and marks.json last, so that an interrupted run lists its changes again next
// time.
bool publish(struct summary *summary, GError **error) {
    const struct class *class = summary->class;
    json_auto_t *students = json_object();
    set_gradebook_aside(summary);
    if (!publish_marks(students, summary, error))
        return false;
    if (class->gradebook)
        gradebook_finish(class->gradebook);
    summary_finish(summary);
    if (!publish_answers(class, error) || !publish_summary(summary, error))
        return false;
    json_object_set(class->last_marks, "students", students);
    last_marks_note_scores(class);
    return last_marks_write(class, error);
}
