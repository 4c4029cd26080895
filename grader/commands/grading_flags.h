// Defines the flags that the grading commands share, and opens the grader that they ask for.
#ifndef GRADER_COMMANDS_GRADING_FLAGS_H
#define GRADER_COMMANDS_GRADING_FLAGS_H

#include "grader/commands/command.h"
#include "grader/grading/course/course.h"
#include "grader/grading/stages/grader.h"

// clang-format off
#define SEED_FLAG {"seed", "N", "the seed of the random inputs (default: a new one)", 0}
#define CARD_FLAG {"card", "NAME", "predict for this card; no points change", 0}
#define GRADING_FLAGS \
    {"backend", "gpu|sim", "insist on the GPU, or leave it alone (default: use any there is)", 0}, \
    SEED_FLAG
// clang-format on

// Reads --backend. Leaves `out` unchanged if the flag was not given.
bool backend_from_flags(enum backend *out, const struct arguments *arguments, GError **error);

// Opens the grader that the flags ask for, and loads the labs' specs. `usual` is the back end to
// use when --backend is not given.
struct grader *grader_from_flags(const struct arguments *arguments, enum backend usual,
                                 const GPtrArray *labs, GError **error);

// Makes a grader show predictions for the card that --card names, if it is given.
bool read_shown_card(struct grader *grader, const struct arguments *arguments, GError **error);

// Opens a grader for a course's labs, with the course's seed if it has one. If the course file
// turns speed off, the default back end is the simulator.
struct grader *grader_for_course(const struct arguments *arguments, const struct course *course,
                                 GError **error);

#endif
