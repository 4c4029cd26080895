// Predicts the time of one call of a task's function, at the size that a GPU would time.
#ifndef GRADER_GRADING_STAGES_PREDICT_TASK_H
#define GRADER_GRADING_STAGES_PREDICT_TASK_H

#include "grader/analysis/bottleneck.h"
#include "grader/grading/lab/lab.h"

struct call_prediction {
    enum prediction_state state;
    double time_s;
    double longest_s;             // the time of the longest launch, or 0 if there is none
    struct bottleneck bottleneck; // of that launch
};

// Predicts the program that `compile` has left in `folder`. Use it in a job of process/isolate.h.
bool predict_call(struct call_prediction *out, const struct spec_task *spec, const char *folder,
                  const struct card *card, const struct toolchain *toolchain, GError **error);

// Predicts the task's reference as predict_call does, or finds that prediction in the cache.
bool predict_reference(struct call_prediction *out, const struct task *task,
                       const struct card *card, const struct toolchain *toolchain, GError **error);

// Returns the case that predict_call uses.
const struct spec_case *predicted_case(const struct spec_task *spec, const struct card *card);

#endif
