// libcuda.so.1 for a small card that copies memory but runs no kernel, save two that are written
// out here. Whatever is timed takes 20 ms, at 1500 MHz.
//
//   MOCK_VERSION, MOCK_CAPABILITY, MOCK_FREE_MIB   what it reports
//   MOCK_COUNT                                     how many CUDA_VISIBLE_DEVICES chooses among
//   MOCK_INIT, MOCK_CONTEXT, MOCK_LAUNCH           the statuses of those calls
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "grader/gpu/support.h"
#include "kernels/probes/job.h"
#include "tests/mock/mock.h"

enum { TOTAL_MIB = 288, OUT_OF_MEMORY = 2 };
enum kernel { OTHER_KERNEL = 1, STAMP_CLOCKS, COUNT_LAUNCH };

static size_t used_bytes;

SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuModuleLoadData)
SUCCEEDS(cuModuleGetGlobal_v2)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuTensorMapEncodeTiled)
SUCCEEDS(cuLaunchCooperativeKernel)
SUCCEEDS(cuStreamQuery)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventRecord)

int cuInit(void) {
    const int no_device = 100;
    const int is_there = setting("CUDA_VISIBLE_DEVICES", 0) < setting("MOCK_COUNT", 1);
    return setting("MOCK_INIT", is_there || !getenv("MOCK_COUNT") ? 0 : no_device);
}

int cuDevicePrimaryCtxRetain(void) {
    return setting("MOCK_CONTEXT", 0);
}

int cuDriverGetVersion(int *version) {
    *version = setting("MOCK_VERSION", 99000);
    return 0;
}

int cuGetErrorString(int status, const char **text) {
    *text = status == 46    ? "CUDA-capable device(s) is/are busy or unavailable"
            : status == 100 ? "no CUDA-capable device is detected"
                            : "unspecified launch failure";
    return 0;
}

int cuDeviceGetName(char *name, int size_bytes) {
    snprintf(name, size_bytes, "Mock GPU");
    return 0;
}

int cuDeviceGetUuid_v2(uint8_t uuid[16]) {
    for (int i = 0; i < 16; i++)
        uuid[i] = i + (getenv("MOCK_COUNT") ? setting("CUDA_VISIBLE_DEVICES", 0) : 0);
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute) {
    const int capability = setting("MOCK_CAPABILITY", 90);
    const int values[128] = {[13] = 1000000, // kHz
                             [16] = 2,       // SMs
                             [36] = 2000000, // kHz of memory
                             [37] = 256,     // bits
                             [38] = 1 << 20, // bytes of L2
                             [39] = 2048,    // threads
                             [75] = capability / 10,
                             [76] = capability % 10};
    *value = values[attribute];
    return 0;
}

int cuDeviceTotalMem_v2(size_t *size_bytes) {
    *size_bytes = (size_t)TOTAL_MIB << 20;
    return 0;
}

static size_t free_bytes(void) {
    return ((size_t)setting("MOCK_FREE_MIB", TOTAL_MIB) << 20) - used_bytes;
}

int cuMemGetInfo_v2(size_t *free_size_bytes, size_t *total_bytes) {
    *free_size_bytes = free_bytes();
    return cuDeviceTotalMem_v2(total_bytes);
}

// A buffer's size lies in front of it.
int cuMemAlloc_v2(size_t **buffer, size_t size_bytes) {
    size_t *block = size_bytes <= free_bytes() ? malloc(sizeof *block + size_bytes) : NULL;
    if (!block)
        return OUT_OF_MEMORY;
    used_bytes += block[0] = size_bytes;
    *buffer = block + 1;
    return 0;
}

int cuMemFree_v2(size_t *buffer) {
    used_bytes -= buffer[-1];
    free(buffer - 1);
    return 0;
}

int cuMemHostAlloc(void **bytes, size_t size_bytes) {
    *bytes = malloc(size_bytes);
    return 0;
}

int cuMemFreeHost(void *bytes) {
    free(bytes);
    return 0;
}

int cuMemsetD8Async(void *to, uint8_t byte, size_t size_bytes) {
    memset(to, byte, size_bytes);
    return 0;
}

#define COPIES(name)                                                                               \
    int name(void *to, const void *from, size_t size_bytes) {                                      \
        memcpy(to, from, size_bytes);                                                              \
        return 0;                                                                                  \
    }

COPIES(cuMemcpyDtoDAsync_v2)
COPIES(cuMemcpyHtoDAsync_v2)
COPIES(cuMemcpyDtoH_v2)
COPIES(cuMemcpyDtoHAsync_v2)

int cuModuleGetFunction(uintptr_t *kernel, UNUSED void *module, const char *name) {
    *kernel = strcmp(name, "stamp_clocks") == 0   ? STAMP_CLOCKS
              : strcmp(name, "count_launch") == 0 ? COUNT_LAUNCH
                                                  : OTHER_KERNEL;
    return 0;
}

int cuLaunchKernel(uintptr_t kernel, UNUSED unsigned grid_x, UNUSED unsigned grid_y,
                   UNUSED unsigned grid_z, UNUSED unsigned block_x, UNUSED unsigned block_y,
                   UNUSED unsigned block_z, UNUSED unsigned shared_bytes, UNUSED void *stream,
                   void **params) {
    static struct stamp now;
    now = (struct stamp){now.cycles + 1500, now.time_ns + 1000};
    if (kernel == STAMP_CLOCKS)
        *(struct stamp *)((const struct array_job *)params[0])->array = now;
    if (kernel == COUNT_LAUNCH)
        *(uint64_t *)((const struct probe_job *)params[0])->out += 1;
    return setting("MOCK_LAUNCH", 0);
}

int cuEventElapsedTime(float *time_ms) {
    *time_ms = 20;
    return 0;
}
