// Writing CSV, for spreadsheets and for plots.
#ifndef GRADER_OUTPUT_CSV_H
#define GRADER_OUTPUT_CSV_H

#include <glib.h>

// These add a field to the last line, after a comma unless it is the first. Text is quoted where it
// must be, and is never a formula to a spreadsheet. A number that is not finite is left empty.
void csv_add_text(GString *csv, const char *text);
void csv_add_number(GString *csv, double number);

// Returns a cell's text without the apostrophes that csv_add_text has put in.
char *csv_plain_text(const char *cell);

#endif
