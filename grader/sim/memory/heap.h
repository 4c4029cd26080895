// Declares the simulator's global memory: the allocations, and the state of each of their bytes.
#ifndef GRADER_SIM_MEMORY_HEAP_H
#define GRADER_SIM_MEMORY_HEAP_H

#include <stdatomic.h>

#include "grader/sim/sim.h"

enum { PAGE_SECTORS = 128 };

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

struct allocation {
    device_address address;
    uint64_t size_bytes;
    uint8_t *bytes; // NULL once released; the struct stays a while, to explain a use after free
    uint64_t offset_mask; // an offset is cut to these bits: see SIM_MEMORY_FOLDED
    struct sector *sectors;
    _Atomic uint8_t *touched_pages; // for each page, whether this launch has touched it
    // The next two arrays have an entry for each 4-byte word. They describe the current launch
    // only, and are allocated when first needed.
    _Atomic uint32_t *_Atomic updates; // the number of atomic updates
    _Atomic uint32_t *_Atomic writers; // the block that wrote last; see block_race.c
    enum owner owner;
    bool is_always_written;
    bool is_constant;
    char label[72];
};

struct heap {
    GPtrArray *allocations; // sorted by address
    device_address next_address;
    uint64_t free_bytes;
    uint64_t free_kernel_bytes;
    guint released_count;
    enum sim_memory memory;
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

// Returns the last allocation that starts at or below the address, even a released one, or NULL.
struct allocation *heap_below(const struct heap *heap, device_address address);
// Returns the live allocation that holds the whole range, or NULL.
struct allocation *heap_find(const struct heap *heap, device_address address, uint64_t size_bytes);
// Returns the allocation that an out-of-bounds address was probably meant for, or NULL.
const struct allocation *heap_nearest(const struct heap *heap, device_address address);

// Marks a range of bytes as written or as unwritten.
void allocation_mark(struct allocation *allocation, uint64_t offset, uint64_t size_bytes,
                     bool is_written);
// Copies bytes between allocations, together with their written or unwritten state.
void allocation_copy(struct allocation *to, uint64_t to_offset, const struct allocation *from,
                     uint64_t from_offset, uint64_t size_bytes);
// Clears the per-launch state (reads, writes and atomic updates) of the page at this address.
void heap_forget_page(const struct heap *heap, device_address address);

#endif
