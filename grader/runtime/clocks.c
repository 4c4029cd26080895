// Handles the calls about clocks, events and waits. They do little unless the server has a
// timekeeper.
#include "grader/runtime/calls.h"

#include "grader/analysis/hazard.h"

static const enum activity activities[WIRE_CALL_COUNT] = {
    [WIRE_LAUNCH] = ACTIVITY_LAUNCH,      [WIRE_FILL] = ACTIVITY_COPY,
    [WIRE_COPY] = ACTIVITY_COPY,          [WIRE_UPLOAD] = ACTIVITY_COPY,
    [WIRE_DOWNLOAD] = ACTIVITY_COPY,      [WIRE_ALLOCATE] = ACTIVITY_ALLOCATION,
    [WIRE_RELEASE] = ACTIVITY_ALLOCATION,
};

int clocks_run_call(struct call_server *server, enum wire_call code, call_handler *handler,
                    const struct call *call) {
    struct timekeeper *keeper = server->options.timekeeper;
    if (!keeper || activities[code] == ACTIVITY_NONE)
        return handler(server, call);
    if (code == WIRE_LAUNCH && ++server->launch_count > TIMED_MOST_LAUNCHES)
        return server_stop(server, FINDING_TOO_MANY_CALLS,
                           "The function launches more than %d times. This kernel takes "
                           "milliseconds, so a dozen runs are plenty.",
                           TIMED_MOST_LAUNCHES);
    const struct device_call device_call = {activities[code], call->in[WIRE_STREAM],
                                            .holds_host =
                                                code == WIRE_UPLOAD || code == WIRE_DOWNLOAD,
                                            .kernel = call->in[WIRE_KERNEL]};
    keeper->begin(keeper, &device_call);
    const int status = handler(server, call);
    if (status == DEVICE_OK)
        keeper->end(keeper, &device_call);
    return status;
}

void clocks_wait(struct call_server *server, const struct call *call) {
    struct timekeeper *keeper = server->options.timekeeper;
    if (!keeper || server->fault)
        return;
    const enum wire_wait scope = MIN(call->in[0], WIRE_WAIT_EVENT);
    server->fault =
        keeper->wait(keeper, scope, call->in[scope == WIRE_WAIT_EVENT ? 1 : WIRE_STREAM]);
    if (server->fault)
        explain_fault(server->options.findings, server->fault, server->options.device->problem);
}

int call_clock_read(struct call_server *server, const struct call *call) {
    struct timekeeper *keeper = server->options.timekeeper;
    server->read_clock = true;
    if (keeper)
        call->reply->value[0] = (uint64_t)(1e9 * keeper->read_s(keeper));
    return DEVICE_OK;
}

int call_record_event(struct call_server *server, const struct call *call) {
    struct timekeeper *keeper = server->options.timekeeper;
    if (keeper)
        keeper->record_event(keeper, call->in[0], call->in[WIRE_STREAM]);
    return DEVICE_OK;
}

int call_hold_stream(struct call_server *server, const struct call *call) {
    struct timekeeper *keeper = server->options.timekeeper;
    if (keeper)
        keeper->hold(keeper, call->in[WIRE_STREAM], call->in[0]);
    return DEVICE_OK;
}

int call_elapsed_time(struct call_server *server, const struct call *call) {
    struct timekeeper *keeper = server->options.timekeeper;
    double time_s = 0;
    const int status =
        keeper ? keeper->elapsed(&time_s, keeper, call->in[0], call->in[1]) : WIRE_INVALID_HANDLE;
    call->reply->value[0] = (uint64_t)(int64_t)(1e9 * time_s);
    return status;
}
