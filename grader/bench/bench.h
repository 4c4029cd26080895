// Checks the record kernels, and times each against its peer. They are compiled side by side, and
// then take turns on the GPU, in a worker. On the simulator they are only checked.
#ifndef GRADER_BENCH_BENCH_H
#define GRADER_BENCH_BENCH_H

#include "grader/bench/result.h"
#include "grader/grading/stages/grader.h"

struct bench_request {
    const struct grader *grader; // on the GPU, or else on its default card
    const char *const *names;    // of rows: see row_is_chosen
    const char *path;            // a file to take the place of the one kernel chosen, or NULL
};

// A failure that concerns one record is kept with that record.
bool bench_run(struct bench_result *out, const struct bench_request *request, GError **error);
void bench_result_clear(struct bench_result *result);

#endif
