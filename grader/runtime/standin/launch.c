// Implements kernel launches, and the calls that get or set a kernel's attributes.
#include "grader/runtime/standin/compiler.h"

#include <string.h>

enum { MOST_PARAM_BYTES = 32768, MOST_NESTED_LAUNCHES = 16 };

// The pending <<<>>> configurations. They form a stack, because evaluating a launch's arguments may
// launch another kernel.
static _Thread_local struct configuration {
    dim3 grid, block;
    size_t shared_bytes;
    void *stream;
} configurations[MOST_NESTED_LAUNCHES];
static _Thread_local size_t depth;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, void *stream) {
    if (depth == MOST_NESTED_LAUNCHES)
        return standin_result(cudaErrorNotSupported);
    configurations[depth++] = (struct configuration){grid, block, shared_bytes, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       void *stream) {
    if (depth == 0)
        return standin_result(cudaErrorMissingConfiguration);
    const struct configuration *top = &configurations[--depth];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *(void **)stream = top->stream;
    return cudaSuccess;
}

static cudaError_t launch(const void *function, dim3 grid, dim3 block, void **arguments,
                          size_t shared_bytes, cudaStream_t stream, bool cooperative) {
    struct standin_kernel kernel;
    cudaError_t status = standin_find_kernel(&kernel, function);
    if (status != cudaSuccess)
        return standin_result(status);
    struct wire_message message = {WIRE_LAUNCH,
                                   .value = {kernel.handle, grid.x, grid.y, grid.z, block.x,
                                             block.y, block.z, shared_bytes, cooperative}};
    char params[MOST_PARAM_BYTES] = {0};
    for (size_t i = 0; i < kernel.param_count; i++) {
        const struct wire_param param = kernel.params[i];
        memcpy(params + param.offset_bytes, arguments[i], param.size_bytes);
        message.payload_bytes = param.offset_bytes + param.size_bytes;
    }
    standin_use_stream(stream);
    status = standin_exchange(&message, params, NULL);
    if (status == cudaErrorInvalidConfiguration && CUDART_VERSION >= 13000)
        status = cudaErrorInvalidValue;
    return standin_result(status);
}

cudaError_t __cudaGetKernel(const void **kernel, const void *function) {
    *kernel = function;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream) {
    return launch(kernel, grid, block, arguments, shared_bytes, stream, false);
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    return launch(function, grid, block, arguments, shared_bytes, stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block,
                                        void **arguments, size_t shared_bytes,
                                        cudaStream_t stream) {
    return launch(function, grid, block, arguments, shared_bytes, stream, true);
}

// Launches a kernel with attributes. It honours the cooperative attribute, refuses clusters, and
// ignores the rest, which are only scheduling hints.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function,
                                void **arguments) {
    bool cooperative = false;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributeClusterDimension)
            return standin_refuse("a launch in clusters");
        cooperative |=
            attribute->id == cudaLaunchAttributeCooperative && attribute->val.cooperative;
    }
    return launch(function, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes,
                  config->stream, cooperative);
}

// Sends a call about a kernel, with the kernel's handle as the call's first value.
static cudaError_t ask_about(struct wire_message *message, const void *function) {
    struct standin_kernel kernel = {0};
    const cudaError_t status = standin_find_kernel(&kernel, function);
    message->value[0] = kernel.handle;
    return standin_result(status ? status : standin_ask(message));
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *out, const void *function) {
    struct wire_message message = {.code = WIRE_KERNEL_FACTS};
    const cudaError_t status = ask_about(&message, function);
    if (status == cudaSuccess)
        *out = (struct cudaFuncAttributes){
            .numRegs = (int)message.value[0],
            .sharedSizeBytes = message.value[1],
            .localSizeBytes = message.value[2],
            .maxThreadsPerBlock = (int)message.value[3],
            .maxDynamicSharedSizeBytes = (int)message.value[4],
            .ptxVersion = standin_card()->capability,
            .binaryVersion = standin_card()->capability,
            .preferredShmemCarveout = cudaSharedmemCarveoutDefault,
        };
    return status;
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute,
                                 int value) {
    const bool matters = attribute == cudaFuncAttributeMaxDynamicSharedMemorySize;
    struct wire_message message = {matters ? WIRE_SET_SHARED_LIMIT : WIRE_KERNEL_FACTS,
                                   .value = {0, value}};
    return ask_about(&message, function);
}

cudaError_t cudaFuncSetCacheConfig(const void *function, UNUSED enum cudaFuncCache config) {
    return ask_about(&(struct wire_message){.code = WIRE_KERNEL_FACTS}, function);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                          int threads, size_t shared_bytes) {
    struct wire_message message = {WIRE_OCCUPANCY, .value = {0, threads, shared_bytes}};
    const cudaError_t status = ask_about(&message, function);
    if (status == cudaSuccess)
        *blocks = (int)message.value[0];
    return status;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks,
                                                                   const void *function,
                                                                   int threads, size_t shared_bytes,
                                                                   UNUSED unsigned flags) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}
