// Lab 11: the product of lab 10, with more cases for loads of four floats.
#include "grader/grading/sgemm_spec.h"

static const struct spec_case checked[] = {
    {"partial tiles", .size = {20, 12, 260}},
    {"unaligned rows", .size = {127, 129, 16}},
    {"unaligned rows", .size = {131, 66, 30}},
    {0},
};

// 4096 x 4096 is 1024 tiles of 128, which is enough to keep every SM of a large card busy.
static const struct spec_case timed[] = {
    {"timed", .size = {4096, 4096, 2048}},
    {"timed", .size = {2048, 2048, 2048}},
    {"timed", .size = {1024, 1024, 1024}},
    {0},
};

const struct spec_task lab_tasks[] = {
    SGEMM_TASK(checked, timed, 256, 256, 256),
    {0},
};
