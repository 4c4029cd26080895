// Predicts what each fix would gain, by replaying a launch's sample as if the fix had been made.
#ifndef GRADER_PREDICTION_WHAT_IF_H
#define GRADER_PREDICTION_WHAT_IF_H

#include "grader/prediction/replay.h"

// Fills in prediction->saved_s, for a prediction that is complete otherwise. `reference` is the
// work of a kernel that does the same job well, or NULL.
void try_fixes(struct prediction *prediction, const struct replay_input *input,
               const struct amounts *reference);

#endif
