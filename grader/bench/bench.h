// Checks the record kernels (the kit's fastest), and times each against its peer. They are compiled
// in parallel, and then run one at a time on the GPU, in a worker. On the simulator they are only
// checked.
#ifndef GRADER_BENCH_BENCH_H
#define GRADER_BENCH_BENCH_H

#include "grader/bench/result.h"
#include "grader/grading/stages/grader.h"

// Whose kernels are run.
enum bench_subject { BENCH_RECORDS, BENCH_REFERENCES, BENCH_STARTERS };

struct bench_request {
    const struct grader *grader; // runs on its GPU, or else simulates its default card
    enum bench_subject subject;
    const char *const *names; // of the labs, or of the records' rows: see row_is_chosen
    const char *path;         // a file that replaces the one chosen kernel, or NULL
};

// Runs the chosen rows. A failure that concerns only one record kernel is stored in that kernel's
// result, and does not fail the call.
bool bench_run(struct bench_result *out, const struct bench_request *request, GError **error);
void bench_result_clear(struct bench_result *result);

#endif
