// Writes a grade in the format of an autograding service or a CI system. None of these formats has
// pending points, so no score is given while any points are pending.
#ifndef GRADER_GRADING_REPORT_AUTOGRADERS_H
#define GRADER_GRADING_REPORT_AUTOGRADERS_H

#include "grader/grading/result/result.h"

struct lms_grade {
    const struct task_result *results;
    size_t count;
    struct conditions conditions;
    const char *preface; // lines about the hand-in as a whole; may be ""
};

struct lms_format {
    const char *name;
    bool needs_score; // the format cannot mark a part as skipped
    char *(*write)(const struct lms_grade *grade);
};

const struct lms_format *lms_format_named(const char *name, GError **error);

#endif
