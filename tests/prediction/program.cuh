// What the programs in this folder share: checked calls, seeded inputs, launches and comparison.
//
// With no argument, a program launches each case three times at its real size, and checks nothing.
// With the argument `check`, it launches each case once at a tiny size, compares the output with
// the host's, and exits with 1 on a difference. Every input comes from the host, so no case depends
// on another. A kernel, a grid and a block together belong to one case only.
#ifndef TESTS_PREDICTION_PROGRAM_CUH
#define TESTS_PREDICTION_PROGRAM_CUH

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <functional>
#include <vector>

#define CHECK(call) check_call(call, #call)

constexpr unsigned ALL_LANES = 0xffffffff;

inline bool is_checking;
inline int cases_run;

inline void check_call(cudaError_t status, const char *call) {
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
    exit(2);
}

inline void read_arguments(int argc, char **argv) {
    is_checking = argc == 2 && strcmp(argv[1], "check") == 0;
    if (argc > 1 && !is_checking) {
        fprintf(stderr, "usage: %s [check]\n", argv[0]);
        exit(2);
    }
}

// Returns the size for this run.
inline int sized(int real, int tiny) {
    return is_checking ? tiny : real;
}

// Returns the top half of a linear congruential generator, whose seed is fixed.
inline unsigned random_bits() {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

// Returns a value in [0, 1). It ignores its index, so that it can fill an input.
inline float random_real(int = 0) {
    return (int)(random_bits() >> 8) * 0x1p-24f;
}

// Memory on the device, zero at first. It converts to whichever pointer a kernel takes.
struct buffer {
    void *device;
    size_t size_bytes;

    explicit buffer(size_t bytes) : size_bytes(bytes) {
        CHECK(cudaMalloc(&device, size_bytes));
        clear();
    }
    buffer(const buffer &) = delete;
    ~buffer() {
        CHECK(cudaFree(device));
    }
    void clear() const {
        CHECK(cudaMemset(device, 0, size_bytes));
    }
    template <class T> explicit operator T *() const {
        return (T *)device;
    }
};

// An array that is made on the host, where element i is make(i), and copied to the device.
template <class T> struct input : buffer {
    std::vector<T> host;

    explicit input(int count) : buffer(count * sizeof(T)), host(count) {
    }
    template <class Make> input(int count, Make make) : input(count) {
        fill(make);
    }
    template <class Make> void fill(Make make) {
        for (size_t i = 0; i < host.size(); i++)
            host[i] = make(i);
        CHECK(cudaMemcpy(device, host.data(), size_bytes, cudaMemcpyHostToDevice));
    }
    const T &operator[](int i) const {
        return host[i];
    }
};

// Counters or flags, which are cleared before every launch that takes them.
struct counters : buffer {
    using buffer::buffer;
};

// Where the kernels put their results, and what those should be.
struct output : buffer {
    using buffer::buffer;
    std::function<void()> compare;

    // Says that the cases from here on write `count` values of type T, and that value i should be
    // within tolerance * (1 + |right(i)|) of right(i). The tolerances allow for another order of
    // rounding, and are far below what a wrong index costs.
    template <class T, class Right> void expect(int count, double tolerance, Right right) {
        compare = [=]() mutable {
            std::vector<T> got(count);
            CHECK(cudaMemcpy(got.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
            for (int i = 0; i < count; i++) {
                const double value = got[i], wanted = right(i);
                if (fabs(value - wanted) <= tolerance * (1 + fabs(wanted)))
                    continue;
                fprintf(stderr, "case %d: element %d is %.10g, not %.10g\n", cases_run, i, value,
                        wanted);
                exit(1);
            }
        };
    }
};

struct shape {
    dim3 grid, block;
    size_t shared_bytes = 0;
};

// Returns a launch with at least n threads.
inline shape cover(int n, int threads) {
    return {dim3((n + threads - 1) / threads), dim3(threads)};
}

// Returns a launch with at least width x height x depth threads.
inline shape cover(dim3 size, dim3 block) {
    return {dim3((size.x + block.x - 1) / block.x, (size.y + block.y - 1) / block.y,
                 (size.z + block.z - 1) / block.z),
            block};
}

template <class T> void prepare(const T &) {
}

inline void prepare(const counters &state) {
    state.clear();
}

// Runs one case. The kernel's first parameter is its output.
template <class Out, class... Parameters, class... Arguments>
void run(void (*kernel)(Out *, Parameters...), shape launch, const output &out,
         const Arguments &...arguments) {
    cases_run++;
    if (is_checking)
        out.clear();
    for (int i = 0; i < sized(3, 1); i++) {
        (prepare(arguments), ...);
        kernel<<<launch.grid, launch.block, launch.shared_bytes>>>(
            (Out *)out, static_cast<Parameters>(arguments)...);
        CHECK(cudaGetLastError());
    }
    CHECK(cudaDeviceSynchronize());
    if (is_checking)
        out.compare();
}

__device__ inline int thread_x() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline int thread_y() {
    return blockIdx.y * blockDim.y + threadIdx.y;
}

__device__ inline int grid_threads() {
    return gridDim.x * blockDim.x;
}

struct add {
    template <class T> __device__ T operator()(T a, T b) const {
        return a + b;
    }
};

// Combines the values of GROUP neighbouring threads, and gives all of them the result. GROUP is a
// power of two. Above 32 it must be the whole block.
template <int GROUP, class T, class Combine = add>
__device__ T reduce(T value, Combine combine = {}) {
    for (int offset = (GROUP < 32 ? GROUP : 32) / 2; offset > 0; offset /= 2)
        value = combine(value, __shfl_xor_sync(ALL_LANES, value, offset));
    if constexpr (GROUP > 32) {
        __shared__ T of_warp[GROUP / 32];
        if (threadIdx.x % 32 == 0)
            of_warp[threadIdx.x / 32] = value;
        __syncthreads(); // below, a warp reads what the other warps wrote
        value = reduce<GROUP / 32>(of_warp[threadIdx.x % (GROUP / 32)], combine);
        __syncthreads(); // the next call overwrites cells that others may still be reading
    }
    return value;
}

#endif
