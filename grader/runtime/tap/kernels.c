#include "grader/runtime/tap/kernels.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The argument of __cudaRegisterFatBinary, as nvcc lays it out.
struct binary_wrapper {
    int magic, version;
    const void *fatbin;
    void *unused;
};

typedef void **register_binary(void *wrapper);
typedef void register_function(void **unit, const char *function, char *device_function,
                               const char *name, int limit, void *, void *, void *, void *, void *);
typedef cudaError_t get_kernel(const void **handle, const void *function);
register_binary __real___cudaRegisterFatBinary, __wrap___cudaRegisterFatBinary;
register_function __real___cudaRegisterFunction, __wrap___cudaRegisterFunction;
get_kernel __real___cudaGetKernel __attribute__((weak)), __wrap___cudaGetKernel; // from CUDA 13 on
void __cudaRegisterVar(void **unit, char *symbol, const char *device_address, const char *name,
                       int is_extern, size_t size_bytes, int is_constant, int is_global);

static struct tap_kernel *kernels;
static struct tap_unit latest_unit = {.index = -1}; // a file registers its binary, then its kernels

static void *need(void *pointer, const char *what) {
    if (pointer && pointer != MAP_FAILED)
        return pointer;
    perror(what);
    _exit(125);
}

static const void *map_counted_binary(const char *folder, int unit) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/counted%d.fatbin", folder, unit);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts = {0};
    fstat(fd, &facts);
    const void *binary = need(mmap(NULL, facts.st_size, PROT_READ, MAP_PRIVATE, fd, 0), path);
    close(fd);
    return binary;
}

// Discards the program's output, and detaches its input from the terminal. The user has already
// seen the output and typed the input in the timed run.
static void run_quietly(void) {
    need(freopen("/dev/null", "w", stdout), "stdout");
    need(freopen("/dev/null", "w", stderr), "stderr");
    if (isatty(STDIN_FILENO))
        need(freopen("/dev/null", "r", stdin), "stdin");
}

void **__wrap___cudaRegisterFatBinary(void *wrapper) {
    const char *folder = getenv(TAP_COUNTING);
    latest_unit.index++;
    if (!folder)
        return __real___cudaRegisterFatBinary(wrapper);
    struct binary_wrapper *counted = need(malloc(sizeof *counted), "malloc");
    *counted = *(struct binary_wrapper *)wrapper;
    counted->fatbin = map_counted_binary(folder, latest_unit.index);
    void **unit = __real___cudaRegisterFatBinary(counted);
    latest_unit.totals = need(calloc(TAP_ROWS, TAP_ROW_BYTES), "calloc");
    __cudaRegisterVar(unit, (char *)latest_unit.totals, TAP_TOTALS, TAP_TOTALS, 0, TAP_TOTALS_BYTES,
                      0, 0);
    if (latest_unit.index == 0)
        run_quietly();
    return unit;
}

void __wrap___cudaRegisterFunction(void **unit, const char *function, char *device_function,
                                   const char *name, int limit, void *a, void *b, void *c, void *d,
                                   void *e) {
    struct tap_kernel *kernel = need(malloc(sizeof *kernel), "malloc");
    *kernel = (struct tap_kernel){kernels, function, function, name, latest_unit};
    kernels = kernel;
    __real___cudaRegisterFunction(unit, function, device_function, name, limit, a, b, c, d, e);
}

static struct tap_kernel *find(const void *address) {
    struct tap_kernel *kernel = kernels;
    while (kernel && kernel->function != address && kernel->handle != address)
        kernel = kernel->next;
    return kernel;
}

cudaError_t __wrap___cudaGetKernel(const void **handle, const void *function) {
    const cudaError_t status = __real___cudaGetKernel(handle, function);
    struct tap_kernel *kernel = find(function);
    if (kernel && status == cudaSuccess)
        kernel->handle = *handle;
    return status;
}

const struct tap_kernel *tap_find_kernel(const void *address) {
    return find(address);
}
