// Converts plot data to the JSON that an attempt stores. docs/students.md gives the fields.
#ifndef GRADER_GRADING_REPORT_PLOT_DATA_JSON_H
#define GRADER_GRADING_REPORT_PLOT_DATA_JSON_H

#include "grader/grading/result/plot_data.h"
#include "grader/output/json.h"

json_t *json_of_plot_data(const struct plot_data *plot_data);

#endif
