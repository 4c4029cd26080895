// A timer's arrays are the host's. Its stub uses these to get them from the grader's buffers, and
// to hand the output back.
#include "grader/runtime/standin/standin.h"

#include <stdlib.h>

uint64_t peaklab_fetch(uint64_t buffer);
void peaklab_send(uint64_t buffer, uint64_t array);

static size_t size_of(uint64_t buffer) {
    struct wire_message message = {WIRE_LOCATE, .value = {buffer}};
    return standin_ask(&message) == cudaSuccess ? message.value[1] : 0;
}

// The array lasts as long as the process, which is for one call.
uint64_t peaklab_fetch(uint64_t buffer) {
    const size_t size_bytes = size_of(buffer);
    void *array = malloc(size_bytes + 1);
    if (!array)
        abort();
    cudaMemcpy(array, (void *)buffer, size_bytes, cudaMemcpyDeviceToHost);
    return (uint64_t)array;
}

void peaklab_send(uint64_t buffer, uint64_t array) {
    cudaMemcpy((void *)buffer, (void *)array, size_of(buffer), cudaMemcpyHostToDevice);
}
