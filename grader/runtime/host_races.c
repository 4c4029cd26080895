// Finds host code that touches managed or pinned memory while unfinished device work uses it.
//
// The stand-in closes the pages that new work has used, and reports the host's first access to
// each. The reply says how far to open them. A page that holds both safe and unsafe bytes is opened
// for one instruction at a time.
#include "grader/runtime/calls.h"

#include <unistd.h>

#include "grader/sim/inspect.h"

// Each step costs two signals and a call. After this many, only a page's first access is checked.
enum { MOST_STEPS = 1 << 14 };
enum { MOST_PAGES_OPENED = 256 };

void guard_range(struct call_server *server, device_address address, uint64_t size_bytes) {
    if (!arena_holds(&server->arena, address))
        return;
    struct wire_range *closed = &server->closing;
    closed->start = closed->end ? MIN(closed->start, address) : address;
    closed->end = MAX(closed->end, address + size_bytes);
}

static void report(struct call_server *server, struct conflict conflict) {
    g_autofree char *name = work_name(conflict.other);
    g_autofree char *byte = sim_describe_address(server->options.device, conflict.address);
    findings_add(server->options.findings, FINDING_HOST_RACE, work_place(conflict.other),
                 "Host code %s %s before it has waited for %s, which %s that byte. A launch or an "
                 "asynchronous copy only puts work in a queue, and returns at once. Call "
                 "cudaDeviceSynchronize(), or wait for that stream, first.",
                 conflict.kind == USE_READ ? "reads" : "writes", byte, name,
                 work_verb(conflict.other, conflict.other_kind));
}

// Returns what the host can do to every byte of a page without a race.
static enum wire_opening safe_opening(const struct call_server *server, device_address page,
                                      uint64_t page_bytes) {
    if (!ledger_check_host(server->ledger, page, page_bytes, USE_WRITE).other)
        return WIRE_OPEN;
    return ledger_check_host(server->ledger, page, page_bytes, USE_READ).other ? WIRE_OPEN_ONE_STEP
                                                                               : WIRE_OPEN_TO_READ;
}

// Chooses how to open the page of a harmless access, and extends the range over the like pages.
static enum wire_opening choose_opening(struct wire_range *range, struct call_server *server,
                                        enum use_kind kind) {
    const uint64_t page_bytes = sysconf(_SC_PAGESIZE);
    const device_address page = range->start - range->start % page_bytes;
    const enum wire_opening safe = safe_opening(server, page, page_bytes);
    if (safe == WIRE_OPEN_ONE_STEP || (safe == WIRE_OPEN_TO_READ && kind == USE_WRITE))
        return server->host_steps++ < MOST_STEPS ? WIRE_OPEN_ONE_STEP : WIRE_OPEN;
    range->end = page + page_bytes;
    while (range->end < page + MOST_PAGES_OPENED * page_bytes &&
           arena_holds(&server->arena, range->end) &&
           safe_opening(server, range->end, page_bytes) == safe)
        range->end += page_bytes;
    return safe;
}

int call_host_access(struct call_server *server, const struct call *call) {
    const uint64_t size_bytes = call->in[1];
    const enum use_kind kind = call->in[2] ? USE_WRITE : USE_READ;
    struct wire_range range = {call->in[0], call->in[0] + size_bytes};
    if (!server->ledger || size_bytes == 0 || size_bytes > server->arena.size_bytes ||
        !arena_holds(&server->arena, range.start) || !arena_holds(&server->arena, range.end - 1))
        return DEVICE_INVALID_VALUE;
    const struct conflict conflict =
        ledger_check_host(server->ledger, range.start, size_bytes, kind);
    const struct allocation *allocation = memory_at(server, range.start);
    enum wire_opening opening = WIRE_OPEN;
    if (conflict.other)
        report(server, conflict);
    else if (size_bytes == 1)
        opening = choose_opening(&range, server, kind);
    if (conflict.other && allocation) // one finding is enough for the whole allocation
        range = (struct wire_range){allocation->address,
                                    MAX(range.end, allocation->address + allocation->size_bytes)};
    const uint64_t reply[] = {opening, range.start, range.end};
    memcpy(call->reply->value, reply, sizeof reply);
    return DEVICE_OK;
}
