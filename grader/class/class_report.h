// Builds the reports of `peaklab class`. No report contains the seed, and only similar.html can
// show a reference solution.
#ifndef GRADER_CLASS_CLASS_REPORT_H
#define GRADER_CLASS_CLASS_REPORT_H

#include <stdio.h>

#include "grader/class/summary.h"
#include "grader/output/json.h"

// Reports for one student.
GString *feedback_of(const struct class *class, const struct mark *mark);
json_t *json_of_mark(const struct class *class, const struct mark *mark);

// Reports as CSV, for spreadsheets.
GString *grades_csv_start(const struct class *class);
void grades_csv_add(GString *csv, const struct class *class, const struct mark *mark);
GString *problems_csv(const struct summary *summary);
// Returns this run's changes, followed by the rows of the `earlier` file, which may be NULL.
GString *changes_csv(const struct summary *summary, const char *earlier);
GString *similar_csv(const struct similarity *similarity);

// Reports on the whole class.
void print_summary(FILE *out, const struct summary *summary);
json_t *json_of_summary(const struct summary *summary);
GString *class_page_new(const char *title); // returns the opening HTML of a report page
GString *summary_page(const struct summary *summary);
GString *similar_page(const struct summary *summary);
GString *answers_page(const struct class *class, const struct lab *lab);

// Writes the reports and marks.json. Takes a new summary from summary_start, and fills it in.
bool publish(struct summary *summary, GError **error);

#endif
