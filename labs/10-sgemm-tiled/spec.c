// Lab 10: c (m x n) = a (m x k) * b (k x n), in fp32.
#include "grader/grading/sgemm_spec.h"

static const struct spec_case checked[] = {
    {"partial tiles", .size = {17, 15, 1031}},
    {"partial tiles", .size = {523, 541, 3}}, // more elements than an H100 holds threads
    {0},
};

static const struct spec_case timed[] = {
    {"timed", .size = {2048, 2048, 2048}},
    {"timed", .size = {1024, 1024, 1024}},
    {0},
};

const struct spec_task lab_tasks[] = {
    SGEMM_TASK(checked, timed, 128, 256, 256),
    {0},
};
