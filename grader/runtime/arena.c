#include "grader/runtime/arena.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "grader/runtime/standin/wire.h"
#include "grader/sim/inspect.h"

// Returns a file in memory, or -1. It is sealed, so that the host half cannot shorten it.
static int open_file(uint64_t size_bytes) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size_bytes)
        return -1;
    const int fd = memfd_create("arena", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 ||
        (ftruncate(fd, (off_t)size_bytes) == 0 && fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0))
        return fd;
    close(fd);
    return -1;
}

struct arena arena_open(struct device *device, uint64_t size_bytes) {
    const struct arena none = {.fd = -1};
    const int fd = size_bytes > 0 && sim_heap(device) ? open_file(size_bytes) : -1;
    if (fd < 0)
        return none;
    void *bytes = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd, 0);
    if (bytes == MAP_FAILED) {
        close(fd);
        return none;
    }
    sim_share_memory(device, bytes, WIRE_ARENA_ADDRESS, size_bytes);
    return (struct arena){fd, bytes, size_bytes};
}

void arena_close(struct arena *arena) {
    if (arena->fd < 0)
        return;
    munmap(arena->bytes, arena->size_bytes);
    close(arena->fd);
}

bool arena_holds(const struct arena *arena, device_address address) {
    return address - WIRE_ARENA_ADDRESS < arena->size_bytes;
}
