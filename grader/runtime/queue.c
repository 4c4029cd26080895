// Runs device work: at once for a whole program or a timer, and from a queue for a graded function.
#include "grader/runtime/calls.h"

#include "grader/analysis/hazard.h"

static void clear_operation(void *operation) {
    g_free(((struct operation *)operation)->data);
}

GArray *queue_new(void) {
    GArray *queue = g_array_new(false, false, sizeof(struct operation));
    g_array_set_clear_func(queue, clear_operation);
    return queue;
}

static enum device_status run(struct call_server *server, const struct operation *operation) {
    struct device *device = server->options.device;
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
        server->held_bytes -= operation->size_bytes;
        return device->ops->release(device, operation->to);
    }
    g_assert_not_reached();
}

bool queue_count(struct call_server *server) {
    if (!server_defers(server) || ++server->operation_count <= GRADED_MOST_OPERATIONS)
        return true;
    server_stop(server, FINDING_TOO_MANY_CALLS,
                "One call of the function asks for more than %d launches, copies and "
                "allocations. Each costs microseconds, so put the loop inside a kernel.",
                GRADED_MOST_OPERATIONS);
    return false;
}

// Runs an operation at once. The program continues after a kernel's fault, as on a GPU. It is
// stopped at a limit of the kit or a timeout, because it would go on to print wrong results.
static void run_now(struct call_server *server, const struct operation *operation) {
    const struct timekeeper *keeper = server->options.timekeeper;
    if (server->fault || (operation->kind == OPERATION_LAUNCH && keeper && keeper->skips_kernels))
        return;
    server->fault = run(server, operation);
    if (server->fault)
        explain_fault(server->options.findings, server->fault, server->options.device->problem);
    server->is_over |= server->fault == DEVICE_KIT_LIMIT || server->fault == DEVICE_TIMEOUT;
}

int queue_submit(struct call_server *server, struct operation operation) {
    if (!server_defers(server))
        run_now(server, &operation);
    if (server_defers(server) && queue_count(server))
        g_array_append_val(server->queue, operation);
    else
        clear_operation(&operation);
    return server->is_over ? WIRE_NOT_PERMITTED : DEVICE_OK;
}

bool server_was_given_work(const struct call_server *server) {
    return server->queue->len > 0 || server->launch_count > 0;
}

enum device_status server_run_queue(struct call_server *server) {
    enum device_status status = server->fault;
    for (guint i = 0; i < server->queue->len && status == DEVICE_OK; i++)
        status = run(server, &g_array_index(server->queue, struct operation, i));
    g_array_set_size(server->queue, 0);
    server->operation_count = 0;
    server->uploaded_bytes = 0;
    return status;
}
