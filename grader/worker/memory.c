// The device memory that a program may name in its calls, and the calls that get and free it.
#include "common/ordering.h"
#include "grader/worker/calls.h"

#include "common/text.h"

static int compare_addresses(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    const device_address left = *(const device_address *)a, right = *(const device_address *)b;
    return COMPARE(left, right);
}

GTree *memory_new(void) {
    return g_tree_new_full(compare_addresses, NULL, NULL, g_free);
}

static int locate_within(const void *key, const void *sought) {
    const struct allocation *allocation = key;
    const device_address address = *(const device_address *)sought;
    if (address < allocation->address)
        return -1;
    return address - allocation->address >= allocation->size_bytes;
}

const struct allocation *memory_at(const struct session *session, device_address address) {
    return g_tree_search(session->memory, locate_within, &address);
}

static void add(struct session *session, struct allocation allocation, const char *name) {
    text_copy(allocation.name, sizeof allocation.name, name);
    struct allocation *kept = g_memdup2(&allocation, sizeof allocation);
    g_tree_replace(session->memory, &kept->address, kept);
}

const char *session_memory_name(const struct session *session, device_address address) {
    const struct allocation *allocation = memory_at(session, address);
    return allocation ? allocation->name : NULL;
}

void session_lend(struct session *session, device_address address, size_t size_bytes,
                  const char *name) {
    add(session, (struct allocation){address, size_bytes, WIRE_DEVICE, .owner = OWNER_GRADER},
        name);
    session->lent_bytes += size_bytes;
}

void session_take_back(struct session *session, device_address address) {
    session->lent_bytes -= memory_at(session, address)->size_bytes;
    g_tree_remove(session->memory, &address);
}

static int refuse_shared_memory(struct session *session) {
    if (session->options.timekeeper)
        return session_stop(session, FINDING_FORBIDDEN_CALL,
                            "The function asks for managed or pinned memory, which the grader "
                            "does not have. Use cudaMalloc, and cudaMemcpy to and from it.");
    return session_stop(session, FINDING_FORBIDDEN_CALL,
                        "The function asks for managed or pinned memory, through which host code "
                        "could read the device's. A task's work belongs in its kernels: take "
                        "scratch memory from cudaMalloc.");
}

int call_find_variable(struct session *session, const struct call *call) {
    const uint64_t unit = call->in[0];
    const bool is_managed = call->in[1];
    if (is_managed && session->options.graded)
        return refuse_shared_memory(session);
    g_autofree char *name = g_strndup(call->payload, call->payload_bytes);
    struct device *device = session->options.device;
    device_address address = 0;
    size_t size_bytes = 0;
    if (unit >= session->options.program->unit_count ||
        device->ops->find_variable(&address, &size_bytes, device, session->modules[unit], name))
        return WIRE_INVALID_SYMBOL;
    g_autofree char *quoted = g_strdup_printf("`%s`", name);
    const enum wire_memory kind = is_managed ? WIRE_MANAGED : WIRE_DEVICE;
    if (size_bytes > 0 && !memory_at(session, address))
        add(session, (struct allocation){address, size_bytes, kind, .owner = OWNER_MODULE}, quoted);
    call->reply->value[0] = address;
    call->reply->value[1] = size_bytes;
    return DEVICE_OK;
}

static uint64_t free_bytes(const struct session *session) {
    const uint64_t limit_bytes = session->options.graded
                                     ? GRADED_SCRATCH_LIMIT_BYTES + session->lent_bytes
                                     : session->options.device->card.memory_bytes;
    return limit_bytes - MIN(limit_bytes, session->held_bytes);
}

static int refuse_size(struct session *session, uint64_t size_bytes) {
    findings_add(session->options.findings, FINDING_OUT_OF_MEMORY, NOWHERE,
                 "An allocation of %s fails: %s are free%s. Check that the size has not "
                 "overflowed or gone negative, and that earlier allocations are freed.",
                 text_si((double)size_bytes, "B").text,
                 text_si((double)free_bytes(session), "B").text,
                 session->options.graded
                     ? " of what a task may take, and what it frees returns only after the call"
                     : " on this card");
    return DEVICE_OUT_OF_MEMORY;
}

int call_allocate(struct session *session, const struct call *call) {
    const uint64_t size_bytes = call->in[0], kind = call->in[1];
    if (size_bytes == 0 || kind < WIRE_DEVICE || kind > WIRE_PINNED)
        return DEVICE_INVALID_VALUE;
    if (kind != WIRE_DEVICE && session->options.graded)
        return refuse_shared_memory(session);
    if (session->fault || !queue_count(session))
        return session->fault ? (int)session->fault : WIRE_NOT_PERMITTED;
    if (size_bytes > free_bytes(session))
        return refuse_size(session, size_bytes);

    g_autofree char *name = g_strdup_printf("allocation %zu", ++session->allocations_made);
    struct device *device = session->options.device;
    device_address address = 0;
    const enum memory_kind place = kind == WIRE_DEVICE ? MEMORY_DEVICE : MEMORY_SHARED_WITH_HOST;
    if (device->ops->allocate(&address, device, size_bytes, place, name) != DEVICE_OK)
        return session_stop(session, FINDING_UNSUPPORTED,
                            "This machine has no room for another %s of device memory. Try a "
                            "smaller size: the counts for each element will be much the same.",
                            text_si((double)size_bytes, "B").text);
    add(session, (struct allocation){address, size_bytes, kind, .owner = OWNER_PROGRAM}, name);
    session->held_bytes += size_bytes;
    call->reply->value[0] = address;
    return DEVICE_OK;
}

int call_release(struct session *session, const struct call *call) {
    const device_address address = call->in[0];
    const struct allocation *allocation = memory_at(session, address);
    if (!allocation || allocation->address != address || allocation->owner != OWNER_PROGRAM) {
        findings_add(session->options.findings, FINDING_CALL_FAILED, NOWHERE,
                     "cudaFree fails: its pointer is not one that this code got from cudaMalloc, "
                     "or has been freed already.");
        return DEVICE_INVALID_VALUE;
    }
    const struct operation release = {OPERATION_RELEASE, .to = address,
                                      .size_bytes = allocation->size_bytes};
    g_tree_remove(session->memory, &address);
    return queue_submit(session, release);
}

int call_locate(struct session *session, const struct call *call) {
    const struct allocation *allocation = memory_at(session, call->in[0]);
    call->reply->value[0] = allocation ? allocation->kind : WIRE_PAGEABLE;
    call->reply->value[1] = allocation ? allocation->size_bytes : 0;
    return DEVICE_OK;
}

int call_memory_info(struct session *session, const struct call *call) {
    call->reply->value[0] = free_bytes(session);
    return DEVICE_OK;
}
