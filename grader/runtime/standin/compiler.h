// The calls that nvcc writes into a program's host half. No header for C declares them.
#ifndef GRADER_RUNTIME_STANDIN_COMPILER_H
#define GRADER_RUNTIME_STANDIN_COMPILER_H

#include "grader/runtime/standin/standin.h"

void **__cudaRegisterFatBinary(void *binary);
void __cudaRegisterFatBinaryEnd(void **unit);
void __cudaUnregisterFatBinary(void **unit);
char __cudaInitModule(void **unit);
// Further arguments follow those given here.
void __cudaRegisterFunction(void **unit, const char *function, char *device_function,
                            const char *name);
void __cudaRegisterVar(void **unit, char *symbol, char *device_address, const char *name);
void __cudaRegisterManagedVar(void **unit, void **pointer, char *device_address, const char *name);

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, void *stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, void *stream);
// From CUDA 13 on. Before, <<<>>> becomes cudaLaunchKernel.
cudaError_t __cudaGetKernel(const void **kernel, const void *function);
cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream);

// Defined by the stub that the grader puts in front of a submission. What the function returns, if
// anything, replaces the first argument.
void peaklab_entry(uint64_t *arguments);

#endif
