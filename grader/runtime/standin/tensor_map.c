// Implements cuTensorMapEncodeTiled, the only driver API call that the stand-in provides. A program
// can call it directly or through cudaGetDriverEntryPoint.
#include "grader/runtime/standin/standin.h"

#include <cuda.h>
#include <string.h>

#include "grader/device/tensor_map.h"

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                                void *address, const cuuint64_t *sizes,
                                const cuuint64_t *strides_bytes, const cuuint32_t *box,
                                const cuuint32_t *steps, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                CUtensorMapFloatOOBfill fill) {
    if (!map || (uintptr_t)map % 64 != 0 || !sizes || !box || !steps ||
        (rank > 1 && !strides_bytes))
        return CUDA_ERROR_INVALID_VALUE;
    struct tensor_layout layout = {
        .address = (uintptr_t)address,
        .rank = rank,
        .type = type,
        .interleave = interleave,
        .swizzle = swizzle,
        .l2_promotion = promotion,
        .fills_with_nan = fill,
    };
    for (uint32_t axis = 0; axis < rank && rank <= TENSOR_MOST_AXES; axis++) {
        layout.size[axis] = sizes[axis];
        layout.box[axis] = box[axis];
        layout.step[axis] = steps[axis];
        if (axis > 0)
            layout.stride_bytes[axis - 1] = strides_bytes[axis - 1];
    }
    struct wire_message message = {WIRE_ENCODE_TENSOR_MAP, .payload_bytes = sizeof layout};
    return (CUresult)standin_exchange(&message, &layout, map);
}

static cudaError_t find_entry_point(const char *symbol, void **function,
                                    enum cudaDriverEntryPointQueryResult *found) {
    if (!symbol || !function)
        return standin_result(cudaErrorInvalidValue);
    if (strcmp(symbol, "cuTensorMapEncodeTiled") != 0)
        return standin_refuse(symbol);
    *function = __extension__(void *) cuTensorMapEncodeTiled;
    if (found)
        *found = cudaDriverEntryPointSuccess;
    return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **function,
                                    UNUSED unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *found) {
    return find_entry_point(symbol, function, found);
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **function,
                                             UNUSED unsigned version,
                                             UNUSED unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *found) {
    return find_entry_point(symbol, function, found);
}
#endif
