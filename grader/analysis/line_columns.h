// The counts that are shown beside a source line, on the terminal and in the report.
#ifndef GRADER_ANALYSIS_LINE_COLUMNS_H
#define GRADER_ANALYSIS_LINE_COLUMNS_H

#include "grader/sim/profile.h"

enum { LINE_COLUMNS = 6 };

struct line_column {
    const char *key; // the JSON key in a stored attempt, so it must never change
    const char *heading;
    double (*amount)(const struct counts *);
};

extern const struct line_column line_columns[LINE_COLUMNS];

#endif
