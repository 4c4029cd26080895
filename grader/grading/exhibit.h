// The files that show a lab to be sound, and what the grader has to make of each.
#ifndef GRADER_GRADING_EXHIBIT_H
#define GRADER_GRADING_EXHIBIT_H

#include "grader/grading/result.h"

enum exhibit_kind {
    EXHIBIT_STARTER,     // earns nothing
    EXHIBIT_REFERENCE,   // earns everything, with no finding
    EXHIBIT_ALTERNATIVE, // a right answer unlike the reference: the same, but for its speed
    EXHIBIT_MISTAKE,     // gets its finding, and loses points
};

struct exhibit {
    enum exhibit_kind kind;
    const struct task *task;
    char *title;
    char *path;
    enum finding_code finding; // of a mistake
    char *words;               // that its message has to hold; often ""
};

// An array of struct exhibit. Mistakes are patches of the reference, applied here in scratch.
GArray *exhibits_of(const GPtrArray *labs, GError **error);

// NULL if the result is as it should be.
char *exhibit_complaint(const struct exhibit *exhibit, const struct task_result *result,
                        bool on_gpu);

#endif
