// A portrait as an attempt stores it. docs/students.md gives the fields.
#ifndef GRADER_REPORTS_PORTRAIT_JSON_H
#define GRADER_REPORTS_PORTRAIT_JSON_H

#include "grader/grading/portrait.h"
#include "grader/reports/json.h"

json_t *json_of_portrait(const struct portrait *portrait);

#endif
