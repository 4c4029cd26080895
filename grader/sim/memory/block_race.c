// Finds races between blocks in global memory. If a launch's blocks cannot wait for each other,
// nothing orders their accesses, so it is enough to know which block last wrote each word. Only the
// first word of an access is checked, and accesses narrower than a word are skipped.
#include "grader/sim/memory/access.h"
#include "grader/sim/run/block.h"

// An entry of `writers` is (block number + 1) << 1, with the low bit set for an atomic update. It
// is 0 if no block has written the word.
enum { UPDATED = 1, SEVERAL_UPDATERS = UPDATED };

static uint32_t writer_of(const struct warp *warp) {
    return (uint32_t)(warp->block->index % INT32_MAX + 1) << 1;
}

static _Atomic uint32_t *writer_entry(const struct allocation *allocation,
                                      const struct access *access, uint32_t lane) {
    return &allocation->writers[(access->address[lane] - allocation->address) / 4];
}

// Reports a race between blocks. It names no block, because which blocks collide first depends on
// the timing of the host threads.
static void report(struct warp *warp, const struct access *access,
                   const struct allocation *allocation, const char *deed) {
    if (is_reported(warp->host_thread, access->instruction, HAZARD_BLOCK_RACE))
        return;
    g_autofree char *seen = g_strdup_printf("One block stores to an element of %s, and another %s.",
                                            allocation->label, deed);
    block_report(warp, access->instruction, HAZARD_BLOCK_RACE, seen);
}

bool block_race_applies(const struct warp *warp, const struct access *access) {
    const struct launch *launch = warp->host_thread->launch;
    const bool is_plain_store = access->kind == ACCESS_STORE && access->order == ORDER_PLAIN;
    return (is_plain_store || access->kind == ACCESS_UPDATE) && access->bytes >= 4 &&
           access->counted_bytes && launch->block_count > 1 && !launch->request->cooperative &&
           !launch->program->blocks_interact;
}

void block_race_check_store(struct warp *warp, const struct access *access,
                            const struct allocation *allocation, uint32_t lanes) {
    const uint32_t own = writer_of(warp);
    EACH_LANE (lane, lanes) {
        const uint32_t last =
            atomic_load_explicit(writer_entry(allocation, access, lane), memory_order_acquire);
        if (last == 0 || (last & ~UPDATED) == own)
            continue;
        if (last & UPDATED)
            report(warp, access, allocation, "updates it atomically");
        else if (memcmp(access->host[lane], access->data[lane], access->bytes) != 0)
            report(warp, access, allocation, "stores a different value there");
    }
}

// Notes this block as the last writer. Call it after the store, so that a host thread that sees the
// entry also sees the stored value.
void block_race_note_store(const struct warp *warp, const struct access *access,
                           const struct allocation *allocation, uint32_t lanes) {
    const uint32_t own = writer_of(warp);
    EACH_LANE (lane, lanes)
        atomic_store_explicit(writer_entry(allocation, access, lane), own, memory_order_release);
}

// Checks an atomic update against the word's last writer. A store's entry is not replaced, since
// every later update by another block races with that store.
void block_race_check_update(struct warp *warp, const struct access *access,
                             const struct allocation *allocation, uint32_t lanes) {
    const uint32_t own = writer_of(warp);
    EACH_LANE (lane, lanes) {
        _Atomic uint32_t *entry = writer_entry(allocation, access, lane);
        uint32_t last = 0;
        if (atomic_compare_exchange_strong(entry, &last, own | UPDATED) || (last & ~UPDATED) == own)
            continue;
        if (last & UPDATED)
            atomic_compare_exchange_strong(entry, &last, SEVERAL_UPDATERS);
        else
            report(warp, access, allocation, "updates it atomically");
    }
}
