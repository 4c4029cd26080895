// The files that show a lab to be sound, and what the grader has to make of each.
#ifndef GRADER_SELFCHECK_KNOWN_ANSWERS_H
#define GRADER_SELFCHECK_KNOWN_ANSWERS_H

#include "grader/grading/result/result.h"

enum known_answer_kind {
    ANSWER_STARTER,     // earns nothing
    ANSWER_REFERENCE,   // earns everything, with no finding
    ANSWER_ALTERNATIVE, // a right answer unlike the reference: the same, but for its speed
    ANSWER_MISTAKE,     // gets its finding, and loses points
};

struct known_answer {
    enum known_answer_kind kind;
    const struct task *task;
    char *title;
    char *path;
    enum finding_code finding; // of a mistake
    char *words;               // that its message has to hold; often ""
};

// An array of struct known_answer. Mistakes are patches of the reference, applied here in scratch.
GArray *known_answers_of(const GPtrArray *labs, GError **error);

// NULL if the result is as it should be.
char *known_answer_complaint(const struct known_answer *answer, const struct task_result *result,
                             bool on_gpu);

#endif
