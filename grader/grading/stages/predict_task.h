// Predicts the time of one call of a task's function, at the size that a GPU would time. Use these
// functions in a job of process/isolate.h.
#ifndef GRADER_GRADING_STAGES_PREDICT_TASK_H
#define GRADER_GRADING_STAGES_PREDICT_TASK_H

#include "grader/analysis/bottleneck.h"
#include "grader/grading/lab/lab.h"

struct call_prediction {
    enum prediction_state state;
    double time_s;
    struct bottleneck bottleneck; // of the longest launch
    struct amounts amounts;       // of all the launches
    double dram_bytes;            // of all the launches, copies and fills
    // The share of the reference's work that the call does, if that is clearly short, or else 1.
    // `time_s` is scaled up to the whole, so that work which is left out gains nothing.
    double work_share;
    double best_speedup;      // that any one fix would bring, or 1
    struct findings findings; // why the call is slow; or, if there is no prediction, why it failed
};

// A task, and the card to predict it for.
struct prediction_setting {
    const struct task *task;
    struct machine machine;
    const struct toolchain *toolchain;
};

// Predicts the program that `compile` has left in `folder`. It is explained only if there is a
// `reference` to compare it with.
bool predict_call(struct call_prediction *out, const char *folder,
                  const struct call_prediction *reference, const struct prediction_setting *setting,
                  GError **error);

// Predicts one of the kit's own programs as predict_call does, or finds that in the cache.
bool predict_cached(struct call_prediction *out, const char *folder,
                    const struct prediction_setting *setting, GError **error);
// Predicts the task's reference with predict_cached, and fails if that gives no time.
bool predict_reference(struct call_prediction *out, const struct prediction_setting *setting,
                       GError **error);

#endif
