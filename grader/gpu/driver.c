#include "grader/gpu/driver.h"

#include <dlfcn.h>

#include "common/failure.h"
#include "grader/gpu/symbols.h"

#define SYMBOL(member, name)                                                                       \
    { offsetof(struct driver, member), name }

static const struct symbol symbols[] = {
    SYMBOL(init, "cuInit"),
    SYMBOL(version, "cuDriverGetVersion"),
    SYMBOL(error_text, "cuGetErrorString"),
    SYMBOL(device_get, "cuDeviceGet"),
    SYMBOL(device_name, "cuDeviceGetName"),
    SYMBOL(device_uuid, "cuDeviceGetUuid_v2"),
    SYMBOL(device_memory, "cuDeviceTotalMem_v2"),
    SYMBOL(device_attribute, "cuDeviceGetAttribute"),
    SYMBOL(context_retain, "cuDevicePrimaryCtxRetain"),
    SYMBOL(context_release, "cuDevicePrimaryCtxRelease_v2"),
    SYMBOL(context_set, "cuCtxSetCurrent"),
    SYMBOL(module_load, "cuModuleLoad"),
    SYMBOL(module_function, "cuModuleGetFunction"),
    SYMBOL(module_variable, "cuModuleGetGlobal_v2"),
    SYMBOL(function_set, "cuFuncSetAttribute"),
    SYMBOL(memory_info, "cuMemGetInfo_v2"),
    SYMBOL(allocate, "cuMemAlloc_v2"),
    SYMBOL(release, "cuMemFree_v2"),
    SYMBOL(allocate_host, "cuMemHostAlloc"),
    SYMBOL(release_host, "cuMemFreeHost"),
    SYMBOL(fill, "cuMemsetD8Async"),
    SYMBOL(copy, "cuMemcpyDtoDAsync_v2"),
    SYMBOL(upload, "cuMemcpyHtoDAsync_v2"),
    SYMBOL(download, "cuMemcpyDtoH_v2"),
    SYMBOL(queue_download, "cuMemcpyDtoHAsync_v2"),
    SYMBOL(encode_tensor_map, "cuTensorMapEncodeTiled"),
    SYMBOL(launch, "cuLaunchKernel"),
    SYMBOL(launch_cooperative, "cuLaunchCooperativeKernel"),
    SYMBOL(stream_query, "cuStreamQuery"),
    SYMBOL(event_create, "cuEventCreate"),
    SYMBOL(event_record, "cuEventRecord"),
    SYMBOL(event_elapsed, "cuEventElapsedTime"),
    {0},
};

static bool load(struct driver *driver, GError **error) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return fail(error, "no NVIDIA driver is installed");
    const char *missing = symbols_look_up(driver, library, symbols);
    if (missing)
        return fail(error, "the NVIDIA driver is too old: it has no %s", missing);
    const int status = driver->init(0);
    return status == DEVICE_OK ||
           fail(error, "the NVIDIA driver says: %s", driver_error_text(driver, status));
}

const struct driver *driver_open(GError **error) {
    static struct driver driver;
    return load(&driver, error) ? &driver : NULL;
}

const char *driver_error_text(const struct driver *driver, int status) {
    const char *text = NULL;
    return driver->error_text(status, &text) == DEVICE_OK && text ? text : "unknown error";
}
