#include "grader/worker/calls.h"

#include <math.h>

#include "common/text.h"
#include "grader/findings/hazard.h"

int session_stop(struct session *session, enum finding_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    findings_add(session->options.findings, code, NOWHERE, "%s", message);
    session->is_over = true;
    return WIRE_NOT_PERMITTED;
}

int session_check(struct session *session, enum device_status status) {
    if (status != DEVICE_OK) {
        explain_fault(session->options.findings, status, session->options.device->problem);
        session->is_over = true;
    }
    return status;
}

struct session *session_open(const struct session_options *options) {
    const struct program *program = options->program;
    struct session *session = g_new(struct session, 1);
    *session = (struct session){
        .options = *options,
        .modules = g_new0(void *, program->unit_count),
        .kernels = g_array_new(false, false, sizeof(struct session_kernel)),
        .memory = memory_new(),
        .queue = queue_new(),
    };
    struct device *device = options->device;
    for (size_t i = 0; i < program->unit_count && !session->is_over; i++)
        session_check(session, device->ops->load(&session->modules[i], device, &program->units[i]));
    return session;
}

void session_close(struct session *session) {
    g_free(session->modules);
    g_array_unref(session->kernels);
    g_tree_unref(session->memory);
    g_array_unref(session->queue);
    g_free(session);
}

bool session_is_over(const struct session *session) {
    return session->is_over;
}

bool session_is_of_a_timer(const struct session *session) {
    return session->options.timekeeper != NULL;
}

bool session_read_clock(const struct session *session) {
    return session->read_clock;
}

static int call_describe(struct session *session, const struct call *call) {
    const struct card *card = &session->options.device->card;
    struct wire_card facts = {
        .memory_bytes = card->memory_bytes,
        .capability = card->capability,
        .sm_count = card->sm_count,
        .clock_khz = (int32_t)lround(card->clock_mhz * 1e3),
        // Memory moves data twice a clock.
        .memory_clock_khz = (int32_t)lround(card->bandwidth_gbs * 4e6 / MAX(card->bus_bits, 1)),
        .bus_bits = card->bus_bits,
        .l2_bytes = (int32_t)MIN(card->l2_bytes, INT32_MAX),
        .sm_max_threads = card->sm_max_threads,
        .sm_max_blocks = card->sm_max_blocks,
        .sm_shared_bytes = card->sm_shared_bytes,
        .block_max_shared_bytes = card->block_max_shared_bytes,
    };
    text_copy(facts.name, sizeof facts.name, card->name);
    call->reply->value[0] = session->options.arena_bytes;
    call->reply->value[1] = session_is_of_a_timer(session);
    g_byte_array_append(call->answer, (const guint8 *)&facts, sizeof facts);
    return DEVICE_OK;
}

// A graded function waits for nothing: its work has not started, and it cannot see the results.
static int call_synchronize(struct session *session, const struct call *call) {
    clocks_wait(session, call);
    GString *printed = session->options.printed;
    if (printed) {
        const size_t size_bytes = MIN(printed->len, WIRE_PAYLOAD_LIMIT_BYTES);
        g_byte_array_append(call->answer, (const guint8 *)printed->str, size_bytes);
        g_string_erase(printed, 0, (gssize)size_bytes);
        call->reply->value[0] = printed->len;
    }
    return session->fault;
}

static int call_unsupported(struct session *session, const struct call *call) {
    return session_stop(session, FINDING_UNSUPPORTED, "peaklab does not provide %.*s.",
                        (int)MIN(call->payload_bytes, 80), call->payload);
}

static call_handler *const handlers[WIRE_CALL_COUNT] = {
    [WIRE_DESCRIBE] = call_describe,
    [WIRE_FIND_KERNEL] = call_find_kernel,
    [WIRE_FIND_VARIABLE] = call_find_variable,
    [WIRE_KERNEL_FACTS] = call_kernel_facts,
    [WIRE_SET_SHARED_LIMIT] = call_set_shared_limit,
    [WIRE_OCCUPANCY] = call_occupancy,
    [WIRE_LAUNCH] = call_launch,
    [WIRE_ALLOCATE] = call_allocate,
    [WIRE_RELEASE] = call_release,
    [WIRE_LOCATE] = call_locate,
    [WIRE_MEMORY_INFO] = call_memory_info,
    [WIRE_FILL] = call_fill,
    [WIRE_COPY] = call_copy,
    [WIRE_UPLOAD] = call_upload,
    [WIRE_DOWNLOAD] = call_download,
    [WIRE_BAD_COPY] = call_bad_copy,
    [WIRE_UNSUPPORTED] = call_unsupported,
    [WIRE_SYNCHRONIZE] = call_synchronize,
    [WIRE_CLOCK_READ] = call_clock_read,
    [WIRE_ENCODE_TENSOR_MAP] = call_encode_tensor_map,
    [WIRE_RECORD_EVENT] = call_record_event,
    [WIRE_HOLD_STREAM] = call_hold_stream,
    [WIRE_ELAPSED_TIME] = call_elapsed_time,
};

static int dispatch(struct session *session, const struct wire_message *request,
                    const struct call *call) {
    if (session->is_over)
        return WIRE_NOT_PERMITTED;
    if (request->code >= WIRE_CALL_COUNT || !handlers[request->code])
        return session_stop(session, FINDING_FORBIDDEN_CALL,
                            "The program wrote to descriptor %d, which belongs to the runtime.",
                            WIRE_SOCKET_FD);
    return clocks_run_call(session, request->code, handlers[request->code], call);
}

void session_answer(struct session *session, struct wire_message *message, const void *payload,
                    GByteArray *answer) {
    const struct wire_message request = *message;
    *message = (struct wire_message){0};
    g_byte_array_set_size(answer, 0);
    const struct call call = {request.value, request.payload_bytes ? payload : "",
                              request.payload_bytes, message, answer};
    message->code = dispatch(session, &request, &call);
    message->payload_bytes = answer->len;
    double *device_time_s = session->options.device_time_s;
    if (device_time_s) {
        message->device_time_ns += (uint64_t)(*device_time_s * 1e9);
        *device_time_s = 0;
    }
}
