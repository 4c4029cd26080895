// Checks that labs are sound: by the grades of their known answers (files whose grades are known in
// advance), and by the speed of each starter beside its reference.
#ifndef GRADER_SELFCHECK_SELFCHECK_H
#define GRADER_SELFCHECK_SELFCHECK_H

#include <stdio.h>

#include "grader/grading/result/result.h"

enum known_answer_kind {
    ANSWER_STARTER,     // earns nothing
    ANSWER_REFERENCE,   // earns everything, with no finding
    ANSWER_ALTERNATIVE, // another right answer: earns everything, but may miss the speed
    ANSWER_MISTAKE,     // gets its finding, and loses points
};

struct known_answer {
    enum known_answer_kind kind;
    const struct task *task;
    char *title;
    char *path;
    enum finding_code finding; // the finding that a mistake must get
    char *words;               // text that the finding's message must contain; often ""
};

// Returns the labs' known answers, as an array of struct known_answer. A mistake is a patch of the
// reference, which is applied in a scratch folder.
GArray *known_answers_of(const GPtrArray *labs, GError **error);

// Returns what is wrong with the grade that a known answer got, or NULL if it is as expected.
char *known_answer_complaint(const struct known_answer *answer, const struct task_result *result,
                             bool on_gpu);

// Prints the report of `selfcheck --calibrate`, and returns the number of its warnings. `results`
// holds `count` pairs: a starter's result, and then its reference's.
int print_calibration(FILE *out, const struct task_result *results, size_t count);

#endif
