// Implements streams and events. Work runs in the order of the calls, so a stream is only a number,
// and an event is a time on the virtual clock. If the worker keeps time, it is told of both.
#include "grader/runtime/standin/standin.h"

#include <stdatomic.h>
#include <stdlib.h>

struct CUevent_st {
    uint64_t name; // the number that identifies the event to the worker
    bool keeps_time;
    uint64_t time_ns; // 0 until it is recorded
};

cudaError_t cudaDeviceSynchronize(void) {
    return standin_result(standin_synchronize());
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    static _Atomic uintptr_t next = 8; // CUDA reserves low values for default streams
    if (flags > cudaStreamNonBlocking)
        return standin_result(cudaErrorInvalidValue);
    *stream = (cudaStream_t)(2 * next++ + (flags ? WIRE_NON_BLOCKING : 0));
    return standin_result(standin_fault());
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                         UNUSED int priority) {
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return standin_result(stream ? standin_fault() : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    standin_use_stream(stream);
    return standin_result(standin_wait(WIRE_WAIT_STREAM, 0));
}

// Waits for the stream, so a program that polls is told at once that the work is done. The wait is
// added to its virtual clock.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return cudaStreamSynchronize(stream);
}

static cudaError_t tell_of_event(enum wire_call call, cudaEvent_t event, cudaStream_t stream) {
    if (!event || !standin_worker_keeps_time())
        return standin_result(event ? standin_fault() : cudaErrorInvalidResourceHandle);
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

cudaError_t cudaLaunchHostFunc(UNUSED cudaStream_t stream, cudaHostFn_t function, void *data) {
    const cudaError_t status = cudaDeviceSynchronize();
    if (status == cudaSuccess)
        function(data);
    return status;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data,
                                  UNUSED unsigned flags) {
    function(stream, standin_synchronize(), data);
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
    if (event)
        event->time_ns = standin_device_done_ns();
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
    return cudaEventSynchronize(event);
}

static bool holds_time(cudaEvent_t event) {
    return event && event->keeps_time && event->time_ns > 0;
}

cudaError_t cudaEventElapsedTime(float *time_ms, cudaEvent_t start, cudaEvent_t end) {
    if (!holds_time(start) || !holds_time(end))
        return standin_result(cudaErrorInvalidResourceHandle);
    uint64_t time_ns = end->time_ns - start->time_ns;
    if (standin_worker_keeps_time()) {
        struct wire_message message = {WIRE_ELAPSED_TIME, .value = {start->name, end->name}};
        const cudaError_t status = standin_ask(&message);
        if (status != cudaSuccess)
            return standin_result(status);
        time_ns = message.value[0];
    }
    *time_ms = (float)((double)(int64_t)time_ns / 1e6);
    standin_note_time_read();
    return standin_result(standin_fault());
}
