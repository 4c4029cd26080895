// Calls the few cuBLAS functions that the record kernels are timed against. They are looked up at
// run time, so that nothing else in peaklab needs the library. cuBLAS works in the GPU's one
// stream.
#ifndef GRADER_BENCH_CUBLAS_H
#define GRADER_BENCH_CUBLAS_H

#include "grader/grading/check/problem.h"
#include "grader/toolchain/toolchain.h"

struct cublas;

// Loads and starts cuBLAS. The GPU must be open. The library stays loaded until the process ends.
struct cublas *cublas_open(const struct toolchain *toolchain, GError **error);
void cublas_close(struct cublas *cublas);

// Queues a transpose, for a problem whose first arguments are out and in.
bool cublas_transpose(void *cublas, const struct problem *problem, GError **error);
// Queues c = a * b, for a problem whose first arguments are c, a and b. In fp32, b is k x n. In
// fp16 and bf16 it is n x k.
bool cublas_multiply(void *cublas, const struct problem *problem, GError **error);

#endif
