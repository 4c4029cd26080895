// Handles fills and copies. Each range of device memory must lie within one allocation.
#include "grader/runtime/calls.h"

#include "common/text.h"

// Estimates for the virtual clock: the bandwidth of PCIe 4.0 x16, and the time to start a transfer.
static const double host_link_gbs = 25;
enum { TRANSFER_START_NS = 2000 };

static bool check_range(struct call_server *server, const char *function, device_address address,
                        uint64_t size_bytes) {
    const struct allocation *allocation = memory_at(server, address);
    if (!allocation) {
        server_refuse(server,
                      "%s fails: its pointer is not to device memory, or that has been freed.",
                      function);
        return false;
    }
    const uint64_t room_bytes = allocation->size_bytes - (address - allocation->address);
    if (size_bytes > room_bytes)
        server_refuse(server,
                      "%s fails: it is asked for %s bytes, and %s has %s from that address on.",
                      function, text_count((double)size_bytes).text, allocation->name,
                      text_count((double)room_bytes).text);
    return size_bytes > 0 && size_bytes <= room_bytes;
}

static void take_time(const struct call *call, uint64_t size_bytes, double bandwidth_gbs) {
    call->reply->device_time_ns =
        TRANSFER_START_NS + (uint64_t)((double)size_bytes / MAX(bandwidth_gbs, 1));
}

int call_fill(struct call_server *server, const struct call *call) {
    const struct operation fill = {OPERATION_FILL, .to = call->in[0], .size_bytes = call->in[1],
                                   .byte = (uint8_t)call->in[2]};
    if (!check_range(server, "cudaMemset", fill.to, fill.size_bytes))
        return DEVICE_INVALID_VALUE;
    take_time(call, fill.size_bytes, server->options.device->card.bandwidth_gbs);
    return queue_submit(server, fill);
}

int call_copy(struct call_server *server, const struct call *call) {
    const struct operation copy = {OPERATION_COPY, .to = call->in[0], .size_bytes = call->in[1],
                                   .from = call->in[2]};
    if (!check_range(server, "cudaMemcpy", copy.to, copy.size_bytes) ||
        !check_range(server, "cudaMemcpy", copy.from, copy.size_bytes))
        return DEVICE_INVALID_VALUE;
    const bool crosses = memory_at(server, copy.to)->kind == WIRE_PINNED ||
                         memory_at(server, copy.from)->kind == WIRE_PINNED;
    take_time(call, copy.size_bytes,
              crosses ? host_link_gbs : server->options.device->card.bandwidth_gbs / 2);
    return queue_submit(server, copy);
}

int call_upload(struct call_server *server, const struct call *call) {
    const uint64_t left_bytes = call->in[1];
    if (!check_range(server, "cudaMemcpy", call->in[0], left_bytes) || call->payload_bytes == 0 ||
        call->payload_bytes > left_bytes)
        return DEVICE_INVALID_VALUE;
    server->uploaded_bytes += call->payload_bytes;
    if (server_defers(server) && server->uploaded_bytes > GRADED_UPLOAD_LIMIT_BYTES)
        return server_stop(server, FINDING_FORBIDDEN_CALL,
                           "The function copies more than %d KiB from the host. The task's "
                           "pointers are to device memory already, and its work belongs in "
                           "kernels: only small tables may be sent.",
                           GRADED_UPLOAD_LIMIT_BYTES >> 10);
    take_time(call, call->payload_bytes, host_link_gbs);
    return queue_submit(server,
                        (struct operation){OPERATION_UPLOAD, .to = call->in[0],
                                           .size_bytes = call->payload_bytes,
                                           .data = g_memdup2(call->payload, call->payload_bytes)});
}

int call_download(struct call_server *server, const struct call *call) {
    if (!check_range(server, "cudaMemcpy", call->in[0], call->in[1]))
        return DEVICE_INVALID_VALUE;
    if (server_defers(server))
        return server_stop(server, FINDING_FORBIDDEN_CALL,
                           "The function copies %s to the host. A task's work belongs in its "
                           "kernels, so its host code cannot read device memory. To look at "
                           "values, use printf in the kernel.",
                           server_memory_name(server, call->in[0]));
    if (server->fault)
        return server->fault;
    const size_t size_bytes = MIN(call->in[1], WIRE_PAYLOAD_LIMIT_BYTES);
    g_byte_array_set_size(call->answer, size_bytes);
    take_time(call, size_bytes, host_link_gbs);
    struct device *device = server->options.device;
    return server_check(server,
                        device->ops->download(call->answer->data, device, call->in[0], size_bytes));
}

int call_bad_copy(struct call_server *server, const struct call *call) {
    static const char *const directions[] = {"HostToHost", "HostToDevice", "DeviceToHost",
                                             "DeviceToDevice", "Default"};
    return server_refuse(
        server,
        "cudaMemcpy fails: a pointer is null, freed, or not where cudaMemcpy%s says. "
        "The destination comes first.%s",
        directions[MIN(call->in[0], G_N_ELEMENTS(directions) - 1)],
        server_defers(server) ? " The task's pointers are all to device memory." : "");
}
