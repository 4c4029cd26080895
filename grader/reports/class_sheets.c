// grades.csv and problems.csv.
#include "grader/reports/class_report.h"

#include <math.h>

#include "grader/reports/csv.h"

GString *grades_csv_start(const struct course *course) {
    GString *csv = g_string_new(
        "id,points,pending_points,max_points,status,name,days_late,late_penalty,added");
    for (guint i = 0; i < course->labs->len; i++)
        csv_add_text(csv, ((const struct lab *)course->labs->pdata[i])->name);
    return g_string_append_c(csv, '\n');
}

// Work that nobody has looked at has no points, which is not the same as 0.
void grades_csv_add(GString *csv, const struct course *course, const struct mark *mark) {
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
    for (guint i = 0; i < course->labs->len; i++)
        csv_add_number(csv, is_graded || mark->labs[i].pending == 0 ? mark->labs[i].earned : NAN);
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
