// Reports the bytes of global memory that a launch has used.
#include "grader/sim/run/block.h"

// Returns the bytes of a sector that atomics have updated. An update of 8 bytes is counted only at
// its first word, so the second is taken to be part of it if that was both read and written.
static uint32_t updated_bytes(const struct allocation *allocation, uint64_t sector,
                              uint32_t read_and_written) {
    uint32_t bytes = 0;
    for (int word = 0; read_and_written && allocation->updates && word < SECTOR_BYTES / 4; word++)
        if (allocation->updates[sector * SECTOR_BYTES / 4 + word])
            bytes |= (word % 2 ? 0xfU : 0xffU) << 4 * word;
    return bytes & read_and_written;
}

static void report_page(const struct launch *launch, device_address page) {
    const struct allocation *allocation = heap_find(launch->heap, page, 1);
    const uint64_t first = allocation ? (page - allocation->address) / SECTOR_BYTES : 0;
    for (uint64_t i = first;
         allocation && i < first + PAGE_SECTORS && i * SECTOR_BYTES < allocation->size_bytes; i++) {
        const uint32_t read = allocation->sectors[i].read_in_launch;
        const uint32_t written = allocation->sectors[i].written_in_launch;
        const uint32_t updated = updated_bytes(allocation, i, read & written);
        const struct sector_use use = {
            allocation->address + i * SECTOR_BYTES,
            {[USE_READ] = read & ~written,
             [USE_UPDATE] = updated,
             [USE_WRITE] = written & ~updated},
        };
        if (read | written)
            launch->request->footprint->used(launch->request->footprint->context, &use);
    }
}

void footprint_report(const struct launch *launch) {
    for (guint i = 0; launch->request->footprint && i < launch->host_threads->len; i++) {
        const struct host_thread *host_thread = launch->host_threads->pdata[i];
        for (guint j = 0; j < host_thread->touched_pages->len; j++)
            report_page(launch, g_array_index(host_thread->touched_pages, device_address, j));
    }
}
