// The results of `peaklab bench` that a workspace remembers: the records on the student's own card.
#ifndef GRADER_WORKSPACE_BENCHES_H
#define GRADER_WORKSPACE_BENCHES_H

#include <jansson.h>

// Does nothing outside a workspace, and only warns if it cannot write. Takes over the reference.
void bench_keep(json_t *result);

// An array, oldest first.
json_t *benches_in(const char *top);

#endif
