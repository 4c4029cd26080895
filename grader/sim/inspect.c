#include "grader/sim/inspect.h"

#include "common/text.h"
#include "grader/sim/memory/heap.h"

bool sim_checks_memory(const struct device *device) {
    return sim_heap(device) && sim_heap(device)->memory == SIM_MEMORY_CHECKED;
}

char *sim_describe_address(const struct device *device, device_address address) {
    const struct allocation *allocation = heap_below(sim_heap(device), address);
    if (!allocation || address - allocation->address >= allocation->size_bytes)
        return g_strdup("memory that has been freed");
    return g_strdup_printf("byte %s of %s",
                           text_count((double)(address - allocation->address)).text,
                           allocation->label);
}

uint64_t sim_count_unwritten(device_address *first, const struct device *device,
                             device_address address, uint64_t size_bytes) {
    const struct allocation *allocation = heap_find(sim_heap(device), address, size_bytes);
    if (!allocation || allocation->is_always_written)
        return 0;
    const uint64_t start = address - allocation->address;
    uint64_t count = 0;
    for (uint64_t at = start, length; at < start + size_bytes; at += length) {
        length = MIN(start + size_bytes - at, SECTOR_BYTES - at % SECTOR_BYTES);
        const uint32_t written = allocation->sectors[at / SECTOR_BYTES].written;
        const uint64_t missing = ~written >> at % SECTOR_BYTES & ((UINT64_C(1) << length) - 1);
        if (!missing)
            continue;
        if (count == 0)
            *first = allocation->address + at + __builtin_ctzll(missing);
        count += __builtin_popcountll(missing);
    }
    return count;
}
