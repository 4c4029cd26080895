// The arena is the memory that a program's host half shares with the simulator. It holds managed
// and pinned memory.
#ifndef GRADER_RUNTIME_ARENA_H
#define GRADER_RUNTIME_ARENA_H

#include "grader/device/device.h"

struct arena {
    int fd; // -1 if there is no arena
    void *bytes;
    uint64_t size_bytes;
};

// Makes an arena, and gives it to the device. There is none if the size is 0, if the device is not
// a simulator, or if this process may not have that much memory.
struct arena arena_open(struct device *device, uint64_t size_bytes);
void arena_close(struct arena *arena);
// Returns whether an address, as the host half and its kernels know it, lies in the arena.
bool arena_holds(const struct arena *arena, device_address address);

#endif
