// Declares the simulator's global memory: the allocations, and the state of each of their bytes.
#ifndef GRADER_SIM_MEMORY_HEAP_H
#define GRADER_SIM_MEMORY_HEAP_H

#include <stdatomic.h>

#include "grader/sim/sim.h"

enum { PAGE_SECTORS = 128, PAGE_BYTES = PAGE_SECTORS * SECTOR_BYTES };

enum owner {
    OWNER_DEVICE, // cudaMalloc, or a module's variable
    OWNER_HOST,   // in the memory that the program's host half shares
    OWNER_KERNEL, // malloc, called by a kernel
};

// The state of one 32-byte sector. Each member has a bit for each byte.
struct sector {
    _Atomic uint32_t written;
    _Atomic uint32_t read_in_launch;
    _Atomic uint32_t written_in_launch;
};

// The contents of a page at some time.
struct page_copy {
    uint8_t bytes[PAGE_BYTES];
    uint32_t written[PAGE_SECTORS];
};

// The bytes of an allocation that are in doubt, and why: see doubt.h.
struct doubts {
    struct hazard cause;
    uint32_t bytes[]; // for each sector
};

// What the current launch keeps about one page, in order to find races: see global_race.h.
struct page {
    gint lock;
    bool has_constant,
        has_other_constants; // it has stored `constant` here, and also a different one
    uint64_t constant;
    // Each has a bit for each sector. A sector is cached once a load has brought it into some SM's
    // L1, and that copy is stale once the sector is written.
    uint32_t cached_sectors[PAGE_SECTORS / 32], stale_sectors[PAGE_SECTORS / 32];
    struct page_copy
        *_Atomic saved; // the page as it was before the launch, once that has written it
    struct global_cell *cells;
};

struct allocation {
    device_address address;
    uint64_t size_bytes;
    uint64_t number;       // no other allocation has it
    uint64_t version;      // grows with each copy or fill, and with each launch in a history
    struct doubts *doubts; // or NULL
    uint8_t *bytes; // NULL once released; the struct stays a while, to explain a use after free
    uint64_t offset_mask; // an offset is cut to these bits: see SIM_MEMORY_FOLDED
    struct sector *sectors;
    _Atomic uint8_t *touched_pages; // for each page, whether this launch has touched it
    struct page *pages;
    // The current launch's number of atomic updates of each 4-byte word; allocated when first
    // needed.
    _Atomic uint32_t *_Atomic updates;
    const struct sim_program *watcher; // the kernel whose accesses are checked for races, or NULL
    uint32_t grain_bytes;              // the narrowest of those accesses
    enum owner owner;
    bool is_always_written;
    bool is_constant;
    bool is_excess; // it did not fit, and so is folded
    // Only SIM_MEMORY_PARTIAL uses the members from here to `label`.
    bool is_input;
    bool is_unknown; // all of it, whatever is stored there
    _Atomic uint64_t read_bytes, written_bytes;
    char label[72];
};

struct heap {
    GPtrArray *allocations; // sorted by address
    device_address next_address;
    uint64_t free_bytes;
    uint64_t free_kernel_bytes;
    uint64_t allocation_count;
    guint released_count;
    enum sim_memory memory;
    uint64_t unfolded_room_bytes; // see sim_leave_unfolded
    bool folds_excess;            // device memory that does not fit is folded, and not refused
    struct {
        uint8_t *bytes;
        device_address address;
        uint64_t size_bytes;
    } host;
};

struct heap heap_new(uint64_t limit_bytes, enum sim_memory memory);
void heap_clear(struct heap *heap);

// Allocates memory, or returns NULL if it does not fit. In a checked heap, and unless the owner is
// OWNER_HOST, the new memory has every bit set and counts as unwritten.
struct allocation *heap_allocate(struct heap *heap, uint64_t size_bytes, enum owner owner,
                                 const char *label);
void heap_release(struct heap *heap, struct allocation *allocation);

// Turns a checked heap into a zeroed one. Its unwritten bytes become 0.
void heap_stop_checking(struct heap *heap);

// Makes every allocation unknown, but for inputs and constant memory.
void heap_forget_writes(const struct heap *heap);

// Returns the last allocation that starts at or below the address, even a released one, or NULL.
struct allocation *heap_below(const struct heap *heap, device_address address);
// Returns the live allocation that holds the whole range, or NULL.
struct allocation *heap_find(const struct heap *heap, device_address address, uint64_t size_bytes);
// Returns the allocation that an out-of-bounds address was probably meant for, or NULL.
const struct allocation *heap_nearest(const struct heap *heap, device_address address);

bool allocation_is_written(const struct allocation *allocation, uint64_t offset);
static inline bool allocation_is_folded(const struct allocation *allocation) {
    return allocation->size_bytes - 1 > allocation->offset_mask;
}

// Copies the bytes of a sector whose bits are set in `mask`.
static inline void sector_copy(uint8_t *to, const uint8_t *from, uint32_t mask) {
    if (mask == UINT32_MAX)
        memcpy(to, from, SECTOR_BYTES);
    else
        for (; mask; mask &= mask - 1)
            to[__builtin_ctz(mask)] = from[__builtin_ctz(mask)];
}

// Marks a range of bytes as written or as unwritten.
void allocation_mark(struct allocation *allocation, uint64_t offset, uint64_t size_bytes,
                     bool is_written);
// Copies bytes between allocations, together with their written or unwritten state.
void allocation_copy(struct allocation *to, uint64_t to_offset, const struct allocation *from,
                     uint64_t from_offset, uint64_t size_bytes);

// Locks a page against the other host threads, and returns it. The functions from here on are in
// page.c.
struct page *page_lock(struct page *page);
void page_unlock(struct page *page);
void page_copy_take(struct page_copy *copy, const struct allocation *allocation, uint64_t index);
// Keeps a copy of a page that the launch is about to write, unless there is one. Returns false if
// there is no memory.
bool page_save(struct allocation *allocation, uint64_t index);
// Clears what the launch has kept about the page at this address. With `undoes_writes`, it first
// puts the page back as it was.
void heap_forget_page(const struct heap *heap, device_address address, bool undoes_writes);
// Frees what a launch has kept about a page.
void page_clear(struct page *page);

#endif
