// The graders that a class is shared among: one for each GPU that it may be timed on, or else one
// with no GPU.
#ifndef GRADER_CLASS_GRADERS_H
#define GRADER_CLASS_GRADERS_H

#include "grader/class/class.h"
#include "grader/grading/stages/grader.h"

#define GPU_VARIABLE "CUDA_VISIBLE_DEVICES"

struct gpu_grader {
    struct grader *grader;
    char *device; // the value of GPU_VARIABLE that leaves only its GPU, or NULL
};

// An array of struct gpu_grader. It loads the labs' specs too. The `secrets`, which end with NULL,
// are closed to submissions even if they lie among the toolchain's folders.
GArray *class_graders_open(struct class *class, enum backend backend, const char *const *secrets,
                           GError **error);

#endif
