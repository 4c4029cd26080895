// Implements accesses to a thread's local memory, which is its stack, and to the kernel's
// parameters.
#include "grader/sim/memory/access.h"
#include "grader/sim/run/block.h"

static bool is_within(const struct access *access, uint32_t lane, uint64_t size_bytes) {
    return access->bytes <= size_bytes && access->address[lane] <= size_bytes - access->bytes;
}

static bool fail_outside(struct warp *warp, const struct access *access, uint32_t lane,
                         uint64_t size_bytes) {
    g_autofree char *where =
        describe_miss(access->address[lane], "its local variables", 0, size_bytes);
    return access_fail(warp, access, lane, HAZARD_OUTSIDE_ARRAY, where);
}

bool access_local(struct warp *warp, struct access *access) {
    const struct frame *frame = warp->running.frame;
    const uint32_t size_bytes = frame->local_base + frame->function->local_bytes;
    if (access->kind == ACCESS_UPDATE)
        return access_stray(warp, access, first_lane(access->lanes),
                            "of local memory, which atomic instructions cannot reach");
    EACH_LANE (lane, access->lanes) {
        if (!is_within(access, lane, size_bytes))
            return fail_outside(warp, access, lane, size_bytes);
        uint8_t *states = local_states(warp, lane) + access->address[lane];
        access->host[lane] = local_bytes(warp, lane) + access->address[lane];
        if (access->kind == ACCESS_STORE)
            access_write_lane(access, lane, access->host[lane], states);
        else
            access_read_states(access, lane, states);
    }
    EACH_LANE (lane, ~access->lanes)
        access->host[lane] = access->host[first_lane(access->lanes)];
    counts_of(warp, access->instruction)->local_bytes +=
        lane_count(access->lanes) * access->counted_bytes;
    return true;
}

bool access_param(struct warp *warp, struct access *access) {
    const struct launch *launch = warp->host_thread->launch;
    const size_t size_bytes = launch->program->kernel->kernel.params_bytes;
    if (access->kind != ACCESS_LOAD)
        return access_stray(warp, access, first_lane(access->lanes),
                            "of the kernel's parameters, which are constant");
    EACH_LANE (lane, access->lanes)
        if (!is_within(access, lane, size_bytes))
            return access_missed(warp, access, lane, "the kernel's parameters", 0, size_bytes);
    for (int i = 0; i < WARP_SIZE; i++)
        access->host[i] = launch->params + access->address[i];
    return true;
}
