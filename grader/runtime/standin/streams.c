// Implements streams and events. Each is only a number, and the worker keeps their order and times.
#include "grader/runtime/standin/standin.h"

#include <stdatomic.h>
#include <stdlib.h>

struct CUevent_st {
    uint64_t name; // the number that identifies the event to the worker
    bool keeps_time;
};

cudaError_t cudaDeviceSynchronize(void) {
    return standin_result(standin_synchronize());
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    *stream = (cudaStream_t)standin_new_stream();
    return standin_result(standin_fault());
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return standin_result(stream ? standin_fault() : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    standin_use_stream(stream);
    return standin_result(standin_wait(WIRE_WAIT_STREAM, 0));
}

// Returns a query's status. "Not ready" is an answer, so it does not become the last error.
static cudaError_t query_result(cudaError_t status) {
    standin_result(status == cudaErrorNotReady ? cudaSuccess : status);
    return status;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    standin_use_stream(stream);
    return query_result(standin_query(WIRE_WAIT_STREAM, 0));
}

static cudaError_t tell_of_event(enum wire_call call, cudaEvent_t event, cudaStream_t stream) {
    if (!event)
        return standin_result(cudaErrorInvalidResourceHandle);
    standin_use_stream(stream);
    return standin_result(standin_ask(&(struct wire_message){call, .value = {event->name}}));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, UNUSED unsigned flags) {
    return tell_of_event(WIRE_HOLD_STREAM, event, stream);
}

cudaError_t cudaStreamIsCapturing(UNUSED cudaStream_t stream,
                                  enum cudaStreamCaptureStatus *status) {
    *status = cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    const cudaError_t status = cudaStreamSynchronize(stream);
    if (status == cudaSuccess)
        function(data);
    return status;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data,
                                  UNUSED unsigned flags) {
    function(stream, cudaStreamSynchronize(stream), data);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    static _Atomic uint64_t next;
    *event = calloc(1, sizeof **event);
    if (!*event)
        return standin_result(cudaErrorMemoryAllocation);
    (*event)->name = next++;
    (*event)->keeps_time = !(flags & cudaEventDisableTiming);
    return standin_result(standin_fault());
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    const cudaError_t status = event ? standin_fault() : cudaErrorInvalidResourceHandle;
    free(event);
    return standin_result(status);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return tell_of_event(WIRE_RECORD_EVENT, event, stream);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream,
                                     UNUSED unsigned flags) {
    return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return standin_result(event ? standin_wait(WIRE_WAIT_EVENT, event->name)
                                : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return query_result(event ? standin_query(WIRE_WAIT_EVENT, event->name)
                              : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaEventElapsedTime(float *time_ms, cudaEvent_t start, cudaEvent_t end) {
    if (!start || !end || !start->keeps_time || !end->keeps_time)
        return standin_result(cudaErrorInvalidResourceHandle);
    struct wire_message message = {WIRE_ELAPSED_TIME, .value = {start->name, end->name}};
    const cudaError_t status = standin_ask(&message);
    if (status == cudaSuccess)
        *time_ms = (float)((double)(int64_t)message.value[0] / 1e6);
    return standin_result(status);
}
