// Implements the device functions that the driver normally supplies: assert, malloc and free.
// printf is in printf.c.
#include "grader/sim/isa/call.h"
#include "grader/sim/sample/sample.h"

enum { ASSERTION_CHARACTERS = 160 };

bool builtin_read(uint64_t *value, const struct builtin_call *call, uint64_t address,
                  uint32_t bytes) {
    struct access access;
    access_start(&access, call->instruction, ACCESS_LOAD, lane_bits[call->lane], bytes);
    access.counted_bytes = 0;
    for (int i = 0; i < WARP_SIZE; i++)
        access.address[i] = address;
    if (!access_memory(call->warp, &access))
        return false;
    *value = load_small(access.host[call->lane], bytes);
    if (access.suspect && access.unwritten[call->lane] & 1)
        warp_report(call->warp, call->instruction, call->lane, HAZARD_UNINITIALIZED,
                    "prints an uninitialised value.");
    return true;
}

bool builtin_read_text(GString *text, const struct builtin_call *call, uint64_t address,
                       size_t most) {
    for (size_t i = 0; i < most; i++) {
        uint64_t character;
        if (!builtin_read(&character, call, address + i, 1))
            return false;
        if (!character)
            break;
        g_string_append_c(text, (char)character);
    }
    return true;
}

static bool fail_assertion(struct builtin_call *call) {
    g_autoptr(GString) condition = g_string_new("");
    if (!builtin_read_text(condition, call, call->arguments[0], ASSERTION_CHARACTERS))
        return false;
    warp_fail(call->warp, call->instruction, call->lane, HAZARD_TRAP, "fails the assertion `%s`.",
              condition->str);
    call->warp->host_thread->status = DEVICE_ASSERT;
    return false;
}

static bool allocate(struct builtin_call *call) {
    const struct launch *launch = call->warp->host_thread->launch;
    struct allocation *made =
        heap_allocate(launch->heap, call->arguments[0], OWNER_KERNEL, "what malloc gave");
    if (made && launch->sample)
        g_ptr_array_add(launch->sample->allocations, made);
    call->result = made ? made->address : 0;
    return true;
}

static bool release(struct builtin_call *call) {
    if (call->warp->host_thread->launch->sample)
        return true; // a sample frees only what it has allocated, and does so when it ends
    struct heap *heap = call->warp->host_thread->launch->heap;
    const device_address address = call->arguments[0];
    struct allocation *allocation = heap_find(heap, address, 0);
    if (allocation && allocation->address == address && allocation->owner == OWNER_KERNEL)
        heap_release(heap, allocation);
    else if (address)
        return warp_fail(call->warp, call->instruction, call->lane, HAZARD_OUT_OF_BOUNDS,
                         "frees a pointer that malloc did not give, or that is already free.");
    return true;
}

const struct builtin *find_builtin(const char *name) {
    static const struct builtin builtins[] = {
        {"vprintf", 2, builtin_printf, false},
        {"__assertfail", 5, fail_assertion, false},
        {"malloc", 1, allocate, true},
        {"free", 1, release, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (strcmp(name, builtins[i].name) == 0)
            return &builtins[i];
    return NULL;
}
