// Replaces libc's calls that read and write files. A system call that meets a closed page of
// managed or pinned memory fails and raises no signal, so these calls have the pages opened first.
#include "grader/runtime/standin/standin.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

// Gives a function the name of libc's. The symbol is weak, so a program may use the name itself.
#define REPLACES(name) __asm__(name) __attribute__((weak))

ssize_t standin_read(int fd, void *to, size_t size_bytes) REPLACES("read");
ssize_t standin_write(int fd, const void *from, size_t size_bytes) REPLACES("write");
ssize_t standin_pread(int fd, void *to, size_t size_bytes, off_t offset) REPLACES("pread");
ssize_t standin_pwrite(int fd, const void *from, size_t size_bytes, off_t offset)
    REPLACES("pwrite");
size_t standin_fread(void *to, size_t item_bytes, size_t count, FILE *file) REPLACES("fread");
size_t standin_fwrite(const void *from, size_t item_bytes, size_t count, FILE *file)
    REPLACES("fwrite");

ssize_t standin_read(int fd, void *to, size_t size_bytes) {
    standin_before_system_call(to, size_bytes, WIRE_WRITES);
    return syscall(SYS_read, fd, to, size_bytes);
}

ssize_t standin_write(int fd, const void *from, size_t size_bytes) {
    standin_before_system_call(from, size_bytes, WIRE_READS);
    return syscall(SYS_write, fd, from, size_bytes);
}

ssize_t standin_pread(int fd, void *to, size_t size_bytes, off_t offset) {
    standin_before_system_call(to, size_bytes, WIRE_WRITES);
    return syscall(SYS_pread64, fd, to, size_bytes, offset);
}

ssize_t standin_pwrite(int fd, const void *from, size_t size_bytes, off_t offset) {
    standin_before_system_call(from, size_bytes, WIRE_READS);
    return syscall(SYS_pwrite64, fd, from, size_bytes, offset);
}

size_t standin_fread(void *to, size_t item_bytes, size_t count, FILE *file) {
    standin_before_system_call(to, item_bytes * count, WIRE_WRITES);
    flockfile(file);
    const size_t done = fread_unlocked(to, item_bytes, count, file);
    funlockfile(file);
    return done;
}

size_t standin_fwrite(const void *from, size_t item_bytes, size_t count, FILE *file) {
    standin_before_system_call(from, item_bytes * count, WIRE_READS);
    flockfile(file);
    const size_t done = fwrite_unlocked(from, item_bytes, count, file);
    funlockfile(file);
    return done;
}
