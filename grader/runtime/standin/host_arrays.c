// Copies arrays between the grader's device buffers and the host. A graded timer takes host arrays,
// so its stub calls these functions to fetch the inputs and to send back the output.
#include "grader/runtime/standin/standin.h"

#include <stdlib.h>

uint64_t peaklab_fetch(uint64_t buffer);
void peaklab_send(uint64_t buffer, uint64_t array);

static size_t size_of(uint64_t buffer) {
    struct wire_message message = {WIRE_LOCATE, .value = {buffer}};
    return standin_ask(&message) == cudaSuccess ? message.value[1] : 0;
}

// Returns a host copy of a device buffer. It is never freed, since the process serves only one
// call.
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
