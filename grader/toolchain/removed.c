#include "grader/toolchain/removed.h"

#include <glib.h>

#include "common/text.h"

struct replacement {
    const char *old, *with;
};

static const struct replacement calls[] = {
    {"cudaThreadSynchronize", "cudaDeviceSynchronize"},
    {"cudaThreadExit", "cudaDeviceReset"},
    {"cudaThreadSetLimit", "cudaDeviceSetLimit"},
    {"cudaThreadGetLimit", "cudaDeviceGetLimit"},
    {"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
    {"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"},
    {"cudaLaunchCooperativeKernelMultiDevice", "cudaLaunchCooperativeKernel"},
    {"cudaMemPrefetchAsync_v2", "cudaMemPrefetchAsync"},
    {"cudaMemAdvise_v2", "cudaMemAdvise"},
};

// The fields of cudaDeviceProp, with the attributes that give the same values.
static const struct replacement fields[] = {
    {"clockRate", "cudaDevAttrClockRate"},
    {"memoryClockRate", "cudaDevAttrMemoryClockRate"},
    {"computeMode", "cudaDevAttrComputeMode"},
    {"deviceOverlap", "cudaDevAttrAsyncEngineCount"},
    {"kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout"},
    {"maxTexture1DLinear", "cudaDevAttrMaxTexture1DLinearWidth"},
    {"singleToDoublePrecisionPerfRatio", "cudaDevAttrSingleToDoublePrecisionPerfRatio"},
    {"cooperativeMultiDeviceLaunch", "cudaDevAttrCooperativeLaunch"},
};

static bool names(const char *message, const char *name) {
    g_autofree char *quoted = g_strdup_printf("(\"|'|‘)%s(\"|'|’)", name);
    return text_matches(quoted, message);
}

char *advice_on_removed(const char *message, const char *quoted_source) {
    const bool is_undefined = text_matches("is undefined|was not declared|undeclared", message);
    for (size_t i = 0; is_undefined && i < G_N_ELEMENTS(calls); i++)
        if (names(message, calls[i].old))
            return g_strdup_printf(". CUDA 13 removed it. Call %s instead.", calls[i].with);
    for (size_t i = 0; strstr(message, "cudaDeviceProp") && i < G_N_ELEMENTS(fields); i++)
        if (names(message, fields[i].old))
            return g_strdup_printf(". CUDA 13 removed it. Get the value with "
                                   "cudaDeviceGetAttribute(&value, %s, device).",
                                   fields[i].with);
    if (strstr(message, "cudaMemLocation") ||
        (strstr(message, "too few arguments") && strstr(quoted_source, "cudaMemPrefetchAsync")))
        return g_strdup(". Since CUDA 13, cudaMemPrefetchAsync and cudaMemAdvise take a location "
                        "in place of a device number: cudaMemPrefetchAsync(pointer, bytes, "
                        "{cudaMemLocationTypeDevice, device}, 0, stream).");
    return g_strdup("");
}
