// Device work: run at once for a whole program, and kept for later for a graded function.
#include "grader/worker/calls.h"

#include "grader/findings/hazard.h"

static void clear_operation(void *operation) {
    g_free(((struct operation *)operation)->data);
}

GArray *queue_new(void) {
    GArray *queue = g_array_new(false, false, sizeof(struct operation));
    g_array_set_clear_func(queue, clear_operation);
    return queue;
}

static enum device_status run(struct session *session, const struct operation *operation) {
    struct device *device = session->options.device;
    switch (operation->kind) {
    case OPERATION_FILL:
        return device->ops->fill(device, operation->to, operation->byte, operation->size_bytes);
    case OPERATION_COPY:
        return device->ops->copy(device, operation->to, operation->from, operation->size_bytes);
    case OPERATION_UPLOAD:
        return device->ops->upload(device, operation->to, operation->data, operation->size_bytes);
    case OPERATION_LAUNCH:
        return device->ops->launch(device, &operation->launch);
    case OPERATION_RELEASE:
        session->held_bytes -= operation->size_bytes;
        return device->ops->release(device, operation->to);
    }
    g_assert_not_reached();
}

bool queue_count(struct session *session) {
    if (!session_defers(session) || ++session->operation_count <= GRADED_MOST_OPERATIONS)
        return true;
    session_stop(session, FINDING_TOO_MANY_CALLS,
                 "One call of the function asks for more than %d launches, copies and "
                 "allocations. Each costs microseconds, so put the loop inside a kernel.",
                 GRADED_MOST_OPERATIONS);
    return false;
}

// A program outlives its kernel's fault, as on a GPU, but not a limit of the kit: it would go on to
// print wrong results.
static void run_now(struct session *session, const struct operation *operation) {
    const struct timekeeper *keeper = session->options.timekeeper;
    if (session->fault || (operation->kind == OPERATION_LAUNCH && keeper && keeper->skips_kernels))
        return;
    session->fault = run(session, operation);
    if (session->fault)
        explain_fault(session->options.findings, session->fault, session->options.device->problem);
    session->is_over |= session->fault == DEVICE_KIT_LIMIT || session->fault == DEVICE_TIMEOUT;
}

int queue_submit(struct session *session, struct operation operation) {
    if (!session_defers(session))
        run_now(session, &operation);
    if (session_defers(session) && queue_count(session))
        g_array_append_val(session->queue, operation);
    else
        clear_operation(&operation);
    return session->is_over ? WIRE_NOT_PERMITTED : DEVICE_OK;
}

bool session_was_given_work(const struct session *session) {
    return session->queue->len > 0 || session->launch_count > 0;
}

enum device_status session_run_queue(struct session *session) {
    enum device_status status = session->fault;
    for (guint i = 0; i < session->queue->len && status == DEVICE_OK; i++)
        status = run(session, &g_array_index(session->queue, struct operation, i));
    g_array_set_size(session->queue, 0);
    session->operation_count = 0;
    session->uploaded_bytes = 0;
    return status;
}
