// Allocates the simulator's global memory. Device addresses are never reused, and allocations lie
// far apart, so an out-of-bounds access does not land in another allocation.
#include "grader/sim/memory/heap.h"

#include <string.h>

#include "common/rounding.h"
#include "grader/sim/memory/doubt.h"

#define ADDRESS_LIMIT (2 * SIM_MEMORY_BASE)
enum {
    ALIGN_BYTES = 256,
    DEVICE_GAP_BYTES = 16 << 20,
    SMALL_GAP_BYTES = 4096,      // for host-shared memory (scarce) and kernel malloc (many calls)
    KERNEL_HEAP_BYTES = 8 << 20, // CUDA's default
    KEPT_RELEASES = 4096,
};

static void free_contents(struct allocation *allocation) {
    // A kernel can free its own memory in the middle of a launch.
    for (uint64_t i = 0; allocation->owner == OWNER_KERNEL && allocation->pages &&
                         i <= allocation->size_bytes / PAGE_BYTES;
         i++)
        page_clear(&allocation->pages[i]);
    if (allocation->owner != OWNER_HOST)
        g_free(allocation->bytes);
    g_free(allocation->sectors);
    g_free((void *)allocation->touched_pages);
    g_free((void *)allocation->updates);
    g_free(allocation->pages);
    g_clear_pointer(&allocation->doubts, g_free);
    allocation->bytes = NULL;
    allocation->sectors = NULL;
    allocation->touched_pages = NULL;
    allocation->updates = NULL;
    allocation->pages = NULL;
}

static void free_allocation(void *allocation) {
    if (allocation)
        free_contents(allocation);
    g_free(allocation);
}

struct heap heap_new(uint64_t limit_bytes, enum sim_memory memory) {
    return (struct heap){g_ptr_array_new_with_free_func(free_allocation), SIM_MEMORY_BASE,
                         MIN(limit_bytes, SIM_MEMORY_BASE), .free_kernel_bytes = KERNEL_HEAP_BYTES,
                         .memory = memory};
}

void heap_clear(struct heap *heap) {
    g_ptr_array_unref(heap->allocations);
}

static struct allocation *allocation_at(const struct heap *heap, guint index) {
    return index < heap->allocations->len ? heap->allocations->pdata[index] : NULL;
}

static guint count_up_to(const struct heap *heap, device_address address) {
    guint low = 0, high = heap->allocations->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (allocation_at(heap, middle)->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct allocation *heap_below(const struct heap *heap, device_address address) {
    return allocation_at(heap, count_up_to(heap, address) - 1);
}

struct allocation *heap_find(const struct heap *heap, device_address address, uint64_t size_bytes) {
    struct allocation *found = heap_below(heap, address);
    if (!found || !found->bytes || size_bytes > found->size_bytes)
        return NULL;
    return address - found->address <= found->size_bytes - size_bytes ? found : NULL;
}

const struct allocation *heap_nearest(const struct heap *heap, device_address address) {
    const guint index = count_up_to(heap, address);
    const struct allocation *below = allocation_at(heap, index - 1);
    const struct allocation *above = allocation_at(heap, index);
    const uint64_t end = below ? below->address + below->size_bytes : 0;
    const uint64_t past = below ? address - MIN(address, end) : UINT64_MAX;
    const uint64_t before = above ? above->address - address : UINT64_MAX;
    if (MIN(past, before) >> 36)
        return NULL;
    return past <= before ? below : above;
}

static device_address next_device_address(struct heap *heap, uint64_t size_bytes, uint64_t gap) {
    device_address address = round_up(heap->next_address, gap) + gap;
    const device_address host_end = heap->host.address + heap->host.size_bytes;
    if (address < host_end && address + size_bytes + gap > heap->host.address)
        address = round_up(host_end, gap) + gap;
    if (address + size_bytes > ADDRESS_LIMIT)
        return 0;
    heap->next_address = address + size_bytes;
    return address;
}

// Returns the first large enough gap in the memory shared with the host half, or 0 if there is
// none. Released allocations that are still remembered count as occupied.
static device_address find_host_hole(const struct heap *heap, uint64_t size_bytes) {
    const device_address end = heap->host.address + heap->host.size_bytes;
    device_address address = round_up(heap->host.address, ALIGN_BYTES);
    const struct allocation *next;
    for (guint i = count_up_to(heap, address - 1); (next = allocation_at(heap, i)); i++) {
        if (address + size_bytes + SMALL_GAP_BYTES <= next->address || next->address >= end)
            break;
        address = round_up(next->address + next->size_bytes, ALIGN_BYTES) + SMALL_GAP_BYTES;
    }
    return heap->host.bytes && address + size_bytes <= end ? address : 0;
}

static void forget_released(struct heap *heap) {
    guint kept = 0;
    for (guint i = 0; i < heap->allocations->len; i++) {
        struct allocation *allocation = g_steal_pointer(&heap->allocations->pdata[i]);
        if (allocation->bytes)
            heap->allocations->pdata[kept++] = allocation;
        else
            free_allocation(allocation);
    }
    g_ptr_array_set_size(heap->allocations, (gint)kept);
    heap->released_count = 0;
}

static device_address choose_address(struct heap *heap, uint64_t size_bytes, enum owner owner) {
    if (owner != OWNER_HOST)
        return next_device_address(heap, size_bytes,
                                   owner == OWNER_KERNEL ? SMALL_GAP_BYTES : DEVICE_GAP_BYTES);
    const device_address fresh = find_host_hole(heap, size_bytes);
    if (fresh)
        return fresh;
    forget_released(heap);
    return find_host_hole(heap, size_bytes);
}

static uint64_t *purse_of(struct heap *heap, enum owner owner) {
    return owner == OWNER_KERNEL ? &heap->free_kernel_bytes : &heap->free_bytes;
}

static uint64_t price_of(const struct allocation *allocation) {
    if (allocation->is_excess)
        return 0;
    return round_up(MAX(allocation->size_bytes, 1),
                    allocation->owner == OWNER_KERNEL ? 64 : ALIGN_BYTES);
}

static uint64_t sector_count(const struct allocation *allocation) {
    return allocation->size_bytes / SECTOR_BYTES + 1;
}

static bool make_contents(struct allocation *allocation, struct heap *heap) {
    const bool is_partial = heap->memory == SIM_MEMORY_PARTIAL;
    allocation->is_unknown = is_partial && allocation->size_bytes > SIM_KEPT_BYTES;
    const bool takes_room = allocation->size_bytes > SIM_FOLD_BYTES &&
                            allocation->size_bytes <= heap->unfolded_room_bytes;
    if (takes_room)
        heap->unfolded_room_bytes -= allocation->size_bytes;
    const bool is_folded = (heap->memory == SIM_MEMORY_FOLDED && !takes_room) ||
                           allocation->is_unknown || allocation->is_excess;
    const uint64_t sectors =
        MIN(sector_count(allocation), is_folded ? SIM_FOLD_BYTES / SECTOR_BYTES : UINT64_MAX);
    allocation->offset_mask = is_folded ? SIM_FOLD_BYTES - 1 : UINT64_MAX;
    allocation->is_always_written = is_folded || takes_room || heap->memory == SIM_MEMORY_ZEROED ||
                                    (allocation->owner == OWNER_HOST && !is_partial);
    allocation->bytes = allocation->owner == OWNER_HOST
                            ? heap->host.bytes + (allocation->address - heap->host.address)
                            : g_try_malloc0(sectors * SECTOR_BYTES);
    allocation->sectors = g_try_new0(struct sector, sectors);
    allocation->touched_pages = g_try_malloc0(sectors / PAGE_SECTORS + 1);
    allocation->pages = g_try_new0(struct page, sectors / PAGE_SECTORS + 1);
    if (!allocation->bytes || !allocation->sectors || !allocation->touched_pages ||
        !allocation->pages)
        return false;
    if (!allocation->is_always_written)
        memset(allocation->bytes, 0xff, allocation->size_bytes);
    return true;
}

struct allocation *heap_allocate(struct heap *heap, uint64_t size_bytes, enum owner owner,
                                 const char *label) {
    uint64_t *purse = purse_of(heap, owner);
    struct allocation made = {
        .size_bytes = size_bytes, .number = heap->allocation_count++, .owner = owner};
    made.is_excess = size_bytes > *purse || price_of(&made) > *purse;
    if (made.is_excess &&
        !(heap->folds_excess && owner == OWNER_DEVICE && size_bytes < SIM_MEMORY_BASE))
        return NULL;
    struct allocation *allocation = g_memdup2(&made, sizeof made);
    allocation->address = choose_address(heap, size_bytes, owner);
    g_strlcpy(allocation->label, label ? label : "an allocation", sizeof allocation->label);
    if (!allocation->address || !make_contents(allocation, heap)) {
        free_allocation(allocation);
        return NULL;
    }
    *purse -= price_of(allocation);
    g_ptr_array_insert(heap->allocations, (gint)count_up_to(heap, allocation->address), allocation);
    return allocation;
}

void heap_release(struct heap *heap, struct allocation *allocation) {
    if (heap->released_count++ > KEPT_RELEASES + heap->allocations->len / 2)
        forget_released(heap);
    *purse_of(heap, allocation->owner) += price_of(allocation);
    free_contents(allocation);
}

// Returns a sector's mask for `count` bytes from `offset`. The bytes must lie within one sector.
static uint32_t byte_mask(uint64_t offset, uint64_t count) {
    return (uint32_t)(((UINT64_C(1) << count) - 1) << offset % SECTOR_BYTES);
}

static uint32_t written_in(const struct allocation *allocation, uint64_t sector) {
    if (allocation->is_always_written || sector >= sector_count(allocation))
        return UINT32_MAX;
    return atomic_load_explicit(&allocation->sectors[sector].written, memory_order_relaxed);
}

bool allocation_is_written(const struct allocation *allocation, uint64_t offset) {
    return written_in(allocation, offset / SECTOR_BYTES) >> offset % SECTOR_BYTES & 1;
}

static void set_written(struct allocation *allocation, uint64_t offset, uint64_t count,
                        uint32_t bits) {
    const uint32_t mask = byte_mask(offset, count);
    const uint32_t old = written_in(allocation, offset / SECTOR_BYTES);
    atomic_store_explicit(&allocation->sectors[offset / SECTOR_BYTES].written,
                          (old & ~mask) | (bits << offset % SECTOR_BYTES & mask),
                          memory_order_relaxed);
}

static uint64_t bytes_in_sector(uint64_t offset, uint64_t left) {
    return MIN(left, SECTOR_BYTES - offset % SECTOR_BYTES);
}

void allocation_mark(struct allocation *allocation, uint64_t offset, uint64_t size_bytes,
                     bool is_written) {
    allocation->is_unknown |= allocation->is_input && allocation_is_folded(allocation);
    allocation->version++;
    doubt_set_range(allocation, offset, size_bytes, NULL);
    if (allocation->is_always_written)
        return;
    for (uint64_t done = 0, count; done < size_bytes; done += count) {
        count = bytes_in_sector(offset + done, size_bytes - done);
        set_written(allocation, offset + done, count, is_written ? UINT32_MAX : 0);
    }
}

void allocation_copy(struct allocation *to, uint64_t to_offset, const struct allocation *from,
                     uint64_t from_offset, uint64_t size_bytes) {
    memmove(to->bytes + to_offset, from->bytes + from_offset, size_bytes);
    to->version++;
    if (to->is_always_written)
        return;
    for (uint64_t done = 0, count; done < size_bytes; done += count) {
        const uint64_t sector = (from_offset + done) / SECTOR_BYTES;
        const uint64_t bits =
            (uint64_t)written_in(from, sector + 1) << 32 | written_in(from, sector);
        count = bytes_in_sector(to_offset + done, size_bytes - done);
        set_written(to, to_offset + done, count, bits >> (from_offset + done) % SECTOR_BYTES);
    }
}

static void zero_unwritten(struct allocation *allocation) {
    static const uint8_t zeros[SECTOR_BYTES];
    for (uint64_t sector = 0; sector < sector_count(allocation); sector++)
        sector_copy(allocation->bytes + sector * SECTOR_BYTES, zeros,
                    ~written_in(allocation, sector));
}

void heap_stop_checking(struct heap *heap) {
    heap->memory = SIM_MEMORY_ZEROED;
    for (guint i = 0; i < heap->allocations->len; i++) {
        struct allocation *allocation = allocation_at(heap, i);
        if (allocation->bytes && !allocation->is_always_written)
            zero_unwritten(allocation);
        allocation->is_always_written = true;
        g_clear_pointer(&allocation->doubts, g_free);
    }
}

void heap_forget_writes(const struct heap *heap) {
    for (guint i = 0; i < heap->allocations->len; i++) {
        struct allocation *allocation = allocation_at(heap, i);
        if (allocation->bytes && !allocation->is_input && !allocation->is_constant)
            allocation_mark(allocation, 0, allocation->size_bytes, false);
    }
}
