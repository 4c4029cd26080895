// Calls about time. Only a session with a timekeeper has anything to say about them.
#include "grader/worker/calls.h"

#include "grader/findings/hazard.h"

static const enum activity activities[WIRE_CALL_COUNT] = {
    [WIRE_LAUNCH] = ACTIVITY_LAUNCH,      [WIRE_FILL] = ACTIVITY_COPY,
    [WIRE_COPY] = ACTIVITY_COPY,          [WIRE_UPLOAD] = ACTIVITY_COPY,
    [WIRE_DOWNLOAD] = ACTIVITY_COPY,      [WIRE_ALLOCATE] = ACTIVITY_ALLOCATION,
    [WIRE_RELEASE] = ACTIVITY_ALLOCATION,
};

int clocks_run_call(struct session *session, enum wire_call code, call_handler *handler,
                    const struct call *call) {
    struct timekeeper *keeper = session->options.timekeeper;
    if (!keeper || activities[code] == ACTIVITY_NONE)
        return handler(session, call);
    if (code == WIRE_LAUNCH && ++session->launch_count > TIMED_MOST_LAUNCHES)
        return session_stop(session, FINDING_TOO_MANY_CALLS,
                            "The function launches more than %d times. This kernel takes "
                            "milliseconds, so a dozen runs are plenty.",
                            TIMED_MOST_LAUNCHES);
    const struct errand errand = {activities[code], call->in[WIRE_STREAM],
                                  .holds_host = code == WIRE_UPLOAD || code == WIRE_DOWNLOAD,
                                  .kernel = call->in[WIRE_KERNEL]};
    keeper->begin(keeper, &errand);
    const int status = handler(session, call);
    if (status == DEVICE_OK)
        keeper->end(keeper, &errand);
    return status;
}

void clocks_wait(struct session *session, const struct call *call) {
    struct timekeeper *keeper = session->options.timekeeper;
    if (!keeper || session->fault)
        return;
    const enum wire_wait scope = MIN(call->in[0], WIRE_WAIT_EVENT);
    session->fault =
        keeper->wait(keeper, scope, call->in[scope == WIRE_WAIT_EVENT ? 1 : WIRE_STREAM]);
    if (session->fault)
        explain_fault(session->options.findings, session->fault, session->options.device->problem);
}

int call_clock_read(struct session *session, const struct call *call) {
    struct timekeeper *keeper = session->options.timekeeper;
    session->read_clock = true;
    if (keeper)
        call->reply->value[0] = (uint64_t)(1e9 * keeper->read_s(keeper));
    return DEVICE_OK;
}

int call_record_event(struct session *session, const struct call *call) {
    struct timekeeper *keeper = session->options.timekeeper;
    if (keeper)
        keeper->record(keeper, call->in[0], call->in[WIRE_STREAM]);
    return DEVICE_OK;
}

int call_hold_stream(struct session *session, const struct call *call) {
    struct timekeeper *keeper = session->options.timekeeper;
    if (keeper)
        keeper->hold(keeper, call->in[WIRE_STREAM], call->in[0]);
    return DEVICE_OK;
}

int call_elapsed_time(struct session *session, const struct call *call) {
    struct timekeeper *keeper = session->options.timekeeper;
    double time_s = 0;
    const int status =
        keeper ? keeper->elapsed(&time_s, keeper, call->in[0], call->in[1]) : WIRE_INVALID_HANDLE;
    call->reply->value[0] = (uint64_t)(int64_t)(1e9 * time_s);
    return status;
}
