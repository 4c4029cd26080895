// Opens the graders that share a class's files: one for each GPU that the class may be timed on, or
// else a single grader with no GPU. card.txt names the one GPU model that a class is timed on.
#ifndef GRADER_CLASS_GRADERS_H
#define GRADER_CLASS_GRADERS_H

#include "grader/class/class.h"
#include "grader/grading/stages/grader.h"

#define GPU_VARIABLE "CUDA_VISIBLE_DEVICES"

struct gpu_grader {
    struct grader *grader;
    const char *device; // the value of GPU_VARIABLE that selects this grader's GPU, or NULL
};

// Reads card.txt into class->card, and returns whether the file exists. If the course file now
// names another card, class->card is not set, so the times from the old card no longer count.
bool class_read_card(struct class *class);

// Returns an array of struct gpu_grader, and loads the labs' specs. `secrets` is a NULL-terminated
// list of paths that submissions cannot read, even if they are inside the toolchain's folders.
GArray *class_graders_open(struct class *class, enum backend backend, const char *const *secrets,
                           GError **error);

#endif
