// Stores the results of `peaklab bench` in a workspace: the speeds of the record kernels on the
// student's own card.
#ifndef GRADER_WORKSPACE_BENCHES_H
#define GRADER_WORKSPACE_BENCHES_H

#include <jansson.h>

// Stores a result, and takes over the reference to it. Does nothing outside a workspace, and only
// warns if it cannot write.
void bench_keep(json_t *result);

// Returns the stored results as an array, oldest first.
json_t *benches_in(const char *top);

#endif
