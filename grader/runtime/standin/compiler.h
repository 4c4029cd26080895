// Declares the runtime calls that nvcc generates in a program's host code. The toolkit has no C
// header for them.
#ifndef GRADER_RUNTIME_STANDIN_COMPILER_H
#define GRADER_RUNTIME_STANDIN_COMPILER_H

#include "grader/runtime/standin/standin.h"

void **__cudaRegisterFatBinary(void *binary);
void __cudaRegisterFatBinaryEnd(void **unit);
void __cudaUnregisterFatBinary(void **unit);
char __cudaInitModule(void **unit);
// nvcc passes more arguments to the next three functions than are declared here.
void __cudaRegisterFunction(void **unit, const char *function, char *device_function,
                            const char *name);
void __cudaRegisterVar(void **unit, char *symbol, char *device_address, const char *name);
void __cudaRegisterManagedVar(void **unit, void **pointer, char *device_address, const char *name);

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, void *stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, void *stream);
// From CUDA 13 on, <<<>>> compiles to the next two calls. In CUDA 12 it calls cudaLaunchKernel.
cudaError_t __cudaGetKernel(const void **kernel, const void *function);
cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream);

// Calls the task's function. Its return value, if any, replaces arguments[0]. The definition is in
// the stub that the grader puts in front of a submission.
void peaklab_entry(uint64_t *arguments);

#endif
