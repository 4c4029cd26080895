// Times each launch alone, between two events. The stream is blocked until the launch and both
// events are queued, so that the host's delays are not timed.
#include "grader/runtime/tap/kernels.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

typedef cudaError_t plain_launch(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                 size_t shared_bytes, cudaStream_t stream);
typedef cudaError_t configured_launch(const cudaLaunchConfig_t *, const void *kernel,
                                      void **arguments);
plain_launch __real___cudaLaunchKernel __attribute__((weak)), __wrap___cudaLaunchKernel;
plain_launch __real_cudaLaunchKernel, __wrap_cudaLaunchKernel;
plain_launch __real_cudaLaunchCooperativeKernel, __wrap_cudaLaunchCooperativeKernel;
configured_launch __real_cudaLaunchKernelExC, __wrap_cudaLaunchKernelExC;

enum { GATE_POLL_US = 10, GATE_MOST_POLLS = 2000 };

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool gate_is_open;

struct span {
    const struct tap_kernel *kernel; // NULL if the launch is passed on without being timed
    cudaStream_t stream;
    cudaEvent_t start, stop;
};

// Blocks the stream until the gate opens. Gives up after GATE_MOST_POLLS, because a kernel's first
// launch may itself wait for the stream, which would deadlock.
static void hold_stream(__attribute__((unused)) void *nothing) {
    for (int polls = 0; !gate_is_open && polls < GATE_MOST_POLLS; polls++)
        usleep(GATE_POLL_US);
}

// Returns whether the stream is being captured into a graph, so that a launch does not run now.
static bool is_captured(cudaStream_t stream) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    return cudaStreamIsCapturing(stream, &status) != cudaSuccess ||
           status != cudaStreamCaptureStatusNone;
}

static struct span begin(const void *address, cudaStream_t stream) {
    struct span span = {is_captured(stream) ? NULL : tap_find_kernel(address), .stream = stream};
    if (!span.kernel)
        return span;
    pthread_mutex_lock(&turn);
    void *totals = span.kernel->unit.totals, *on_device;
    if (totals && cudaGetSymbolAddress(&on_device, totals) == cudaSuccess)
        cudaMemset(on_device, 0, TAP_TOTALS_BYTES);
    // Make CUDA load the kernel now, so that loading is not timed.
    cudaFuncGetAttributes(&(struct cudaFuncAttributes){0}, span.kernel->function);
    cudaEventCreate(&span.start);
    cudaEventCreate(&span.stop);
    cudaDeviceSynchronize();
    gate_is_open = false;
    cudaLaunchHostFunc(stream, hold_stream, NULL);
    cudaEventRecord(span.start, stream);
    return span;
}

static void report(const struct tap_kernel *kernel, dim3 grid, dim3 block, float time_ms) {
    const struct tap_unit *unit = &kernel->unit;
    if (unit->totals && cudaMemcpyFromSymbol(unit->totals, unit->totals, TAP_ROWS * TAP_ROW_BYTES,
                                             0, cudaMemcpyDeviceToHost) != cudaSuccess)
        return;
    dprintf(TAP_FD, "%d %s %u %u %u %u %u %u %.0f", unit->index, kernel->name, grid.x, grid.y,
            grid.z, block.x, block.y, block.z, 1e6 * time_ms);
    for (int total = 0; total < TAP_TOTAL_COUNT; total++) {
        uint64_t sum = 0;
        for (int row = 0; unit->totals && row < TAP_ROWS; row++)
            sum += unit->totals[row][total];
        dprintf(TAP_FD, " %" PRIu64, sum);
    }
    dprintf(TAP_FD, "\n");
}

static cudaError_t end(struct span span, dim3 grid, dim3 block, cudaError_t status) {
    if (!span.kernel)
        return status;
    cudaEventRecord(span.stop, span.stream);
    gate_is_open = true;
    float time_ms = 0;
    const cudaError_t outcome = cudaEventSynchronize(span.stop);
    if (!status && !outcome && cudaEventElapsedTime(&time_ms, span.start, span.stop) == cudaSuccess)
        report(span.kernel, grid, block, time_ms);
    else
        dprintf(TAP_FD, "failed %s %s\n", span.kernel->name,
                cudaGetErrorString(status ? status : outcome));
    cudaEventDestroy(span.start);
    cudaEventDestroy(span.stop);
    pthread_mutex_unlock(&turn);
    return status;
}

#define WRAP(name)                                                                                 \
    cudaError_t __wrap_##name(const void *kernel, dim3 grid, dim3 block, void **arguments,         \
                              size_t shared_bytes, cudaStream_t stream) {                          \
        const struct span span = begin(kernel, stream);                                            \
        return end(span, grid, block,                                                              \
                   __real_##name(kernel, grid, block, arguments, shared_bytes, stream));           \
    }

WRAP(__cudaLaunchKernel)
WRAP(cudaLaunchKernel)
WRAP(cudaLaunchCooperativeKernel)

cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                       void **arguments) {
    const struct span span = begin(kernel, config->stream);
    return end(span, config->gridDim, config->blockDim,
               __real_cudaLaunchKernelExC(config, kernel, arguments));
}
