// Builds grades.csv, problems.csv and changes.csv.
#include "grader/class/class_report.h"

#include <math.h>

#include "grader/grading/course/dates.h"
#include "grader/output/csv.h"

GString *grades_csv_start(const struct class *class) {
    GString *csv = g_string_new(
        "id,points,pending_points,max_points,status,name,days_late,late_penalty,added");
    for (guint i = 0; i < class->course->labs->len; i++)
        csv_add_text(csv, ((const struct lab *)class->course->labs->pdata[i])->name);
    return g_string_append(csv, *class->deadlines ? ",due\n" : "\n");
}

// Adds one student's row. Ungraded or held work gets an empty cell for its points, not a 0.
void grades_csv_add(GString *csv, const struct class *class, const struct mark *mark) {
    const bool is_graded = mark->status <= MARK_PENDING;
    csv_add_text(csv, mark->student->id);
    csv_add_number(csv, is_graded ? mark->total.earned : NAN);
    csv_add_number(csv, mark->total.pending);
    csv_add_number(csv, mark->total.most);
    csv_add_text(csv, mark_status_name(mark->status));
    csv_add_text(csv, mark->student->name);
    csv_add_number(csv, mark->days_late);
    csv_add_number(csv, mark->late_penalty);
    csv_add_number(csv, mark->added);
    for (guint i = 0; i < class->course->labs->len; i++)
        csv_add_number(csv, is_graded || mark->labs[i].pending == 0 ? mark->labs[i].earned : NAN);
    if (*class->deadlines)
        csv_add_text(csv, class->deadlines);
    g_string_append_c(csv, '\n');
}

GString *problems_csv(const struct summary *summary) {
    GString *csv = g_string_new("effect,id,name,cause\n");
    for (guint i = 0; i < summary->notices->len; i++) {
        const struct notice *notice = &g_array_index(summary->notices, struct notice, i);
        csv_add_text(csv, notice->effect);
        csv_add_text(csv, notice->student ? notice->student->id : "");
        csv_add_text(csv, notice->student ? notice->student->name : "");
        csv_add_text(csv, notice->cause);
        g_string_append_c(csv, '\n');
    }
    return csv;
}

GString *changes_csv(const struct summary *summary, const char *earlier) {
    GString *csv = g_string_new("id,name,points_before,points,status_before,status,cause,run\n");
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *run = date_as_text(now);
    for (guint i = 0; i < summary->changes->len; i++) {
        const struct change *change = &g_array_index(summary->changes, struct change, i);
        csv_add_text(csv, change->id);
        csv_add_text(csv, change->name);
        csv_add_number(csv, change->points_before);
        csv_add_number(csv, change->points);
        csv_add_text(csv, change->status_before);
        csv_add_text(csv, change->status);
        csv_add_text(csv, change->cause);
        csv_add_text(csv, run);
        g_string_append_c(csv, '\n');
    }
    const char *header_end = earlier ? strchr(earlier, '\n') : NULL;
    return g_string_append(csv, header_end ? header_end + 1 : "");
}
