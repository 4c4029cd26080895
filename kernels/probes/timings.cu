// The probes of the time model's constants: chains of one instruction, sweeps over a buffer, loads
// that are timed one by one, and empty blocks. job.constant is 0, which the compiler cannot know.
// The buffer at job.in starts as random 64-bit words, each of which comes twice in a row.
#include "kernels/probes/job.h"

// Writes the number of steps to `out`, or another number if a thread's `fault` is not 0. A result
// that is used in this way keeps the compiler from dropping the work.
static __device__ void finish(const probe_job &job, uint32_t fault) {
    if (fault != 0 || (blockIdx.x == 0 && threadIdx.x == 0))
        *(uint32_t *)job.out = job.steps + fault;
}

// Repeats v = next(v), which must end where it began. Each step waits for the last, so one warp
// shows an instruction's latency, and a full block shows how long it keeps its unit busy.
template <typename T, typename Next>
static __device__ void chain(const probe_job &job, T first, Next next) {
    T v = first + (T)job.constant * threadIdx.x;
#pragma unroll 1
    for (uint32_t step = 0; step < job.steps; step += CHAIN_UNROLL) {
#pragma unroll
        for (int i = 0; i < CHAIN_UNROLL; i++)
            v = next(v);
    }
    finish(job, v != first);
}

// Each lane loads a pointer to itself, from its own line of L1 and with no bank conflict.
extern "C" __global__ void chain_l1(probe_job job) {
    const uint64_t own = job.in + threadIdx.x % 32 * (LINE_BYTES + sizeof(uint64_t));
    if (threadIdx.x < 32)
        *(uint64_t *)own = own;
    __syncthreads(); // below, every warp reads what the first one wrote
    chain(job, own, [](uint64_t v) {
        asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(v) : : "memory");
        return v;
    });
}

// Each thread loads the offset of its own word.
extern "C" __global__ void chain_shared(probe_job job) {
    __shared__ uint32_t words[TIMING_THREADS];
    words[threadIdx.x] = 4 * threadIdx.x;
    chain(job, 4 * threadIdx.x,
          [&](uint32_t v) { return *(volatile uint32_t *)((char *)words + v); });
}

__constant__ uint32_t zeros[32];

extern "C" __global__ void chain_constant(probe_job job) {
    chain(job, 0U, [](uint32_t v) { return *(const uint32_t *)((const char *)zeros + v); });
}

// Two to the power of infinity is infinity.
extern "C" __global__ void chain_special(probe_job job) {
    chain(job, INFINITY, [](float v) {
        asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(v));
        return v;
    });
}

extern "C" __global__ void chain_shuffle(probe_job job) {
    chain(job, threadIdx.x, [](uint32_t v) { return __shfl_xor_sync(~0U, v, 1); });
}

// A match takes longer with more distinct values. Here pairs of lanes agree, so there are 16.
extern "C" __global__ void chain_match(probe_job job) {
    chain(job, 3U << (threadIdx.x & 30), [](uint32_t v) { return __match_any_sync(~0U, v); });
}

extern "C" __global__ void chain_reduce([[maybe_unused]] probe_job job) {
#if __CUDA_ARCH__ >= 800
    const uint32_t lane = threadIdx.x % 32;
    chain(job, lane, [=](uint32_t v) { return __reduce_min_sync(~0U, v) + lane; });
#endif
}

// Adding a float in shared memory is a compare-and-swap loop. Each thread has its own word, so a
// step is one turn of that loop.
extern "C" __global__ void chain_swap(probe_job job) {
    __shared__ float sums[TIMING_THREADS];
    sums[threadIdx.x] = 0;
    chain(job, 0U, [&](uint32_t v) {
        atomicAdd(&sums[threadIdx.x], 1.0f);
        return v;
    });
}

// Calls `touch` on one T a step in each thread. A run of job.run_threads threads takes neighbouring
// Ts. Each run starts job.stride_bytes after the last, and wraps round the buffer, whose job.count
// bytes are a power of two. `touch` returns 0 unless it read something wrong.
template <typename T, typename Touch>
static __device__ void sweep(const probe_job &job, Touch touch) {
    const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x, mask = job.count - 1;
    const uint32_t advance = gridDim.x * blockDim.x / job.run_threads * job.stride_bytes;
    uint32_t offset =
        thread / job.run_threads * job.stride_bytes + thread % job.run_threads * sizeof(T);
    uint32_t fault = 0;
#pragma unroll 1
    for (uint32_t step = 0; step < job.steps; step += SWEEP_UNROLL) {
#pragma unroll
        for (int i = 0; i < SWEEP_UNROLL; i++, offset += advance)
            fault |= touch((T *)__cvta_global_to_generic(job.in + (offset & mask)));
    }
    finish(job, fault);
}

// The loads skip L1.
extern "C" __global__ void sweep_read(probe_job job) {
    sweep<uint4>(job, [](const uint4 *address) {
        const uint4 words = __ldcg(address);
        return words.x ^ words.y ^ words.z ^ words.w;
    });
}

extern "C" __global__ void sweep_write(probe_job job) {
    sweep<uint4>(job, [](uint4 *address) {
        __stwb(address, make_uint4(1, 2, 3, 4));
        return 0U;
    });
}

extern "C" __global__ void sweep_add(probe_job job) {
    sweep<float>(job, [](float *address) {
        atomicAdd(address, 1.0f);
        return 0U;
    });
}

// One thread loads from TIMED_LOADS lines, job.stride_bytes apart, and writes the cycles of each
// load. It does so `steps` times. With a cold L2, the first pass reads DRAM and the next reads L2.
extern "C" __global__ void time_loads(probe_job job) {
    __shared__ volatile uint32_t arrived;
#pragma unroll 1
    for (uint32_t i = 0; i < job.steps * TIMED_LOADS; i++) {
        const uint32_t load = i % TIMED_LOADS;
        const uint64_t address = job.in + (load * job.stride_bytes & (job.count - 1));
        const long long start = clock64();
        arrived = __ldcg((const uint32_t *)address); // the store waits for the load
        ((uint32_t *)job.out)[load] = clock64() - start;
    }
}

extern "C" __global__ void empty_block(probe_job) {
}
