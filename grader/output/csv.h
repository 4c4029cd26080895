// Writes CSV, for spreadsheets and for plots.
#ifndef GRADER_OUTPUT_CSV_H
#define GRADER_OUTPUT_CSV_H

#include <glib.h>

// Adds a text field to the last line, after a comma unless it is the first. The text is quoted
// where needed, and gets an apostrophe where a spreadsheet would read it as a formula.
void csv_add_text(GString *csv, const char *text);
// Adds a number field to the last line. A number that is not finite leaves the field empty.
void csv_add_number(GString *csv, double number);

// Returns a cell's text without the apostrophes that csv_add_text has put in.
char *csv_plain_text(const char *cell);

#endif
