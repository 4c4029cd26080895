// Times work on the GPU with events, and reads the clock that the work runs at.
// `work` is a lambda that puts launches on the default stream.
#ifndef KERNELS_SUPPORT_TIMING_CUH
#define KERNELS_SUPPORT_TIMING_CUH

#include <algorithm>

#include "kernels/support/gpu.cuh"

constexpr int SAMPLES = 11;

inline double median(double samples[SAMPLES]) {
    std::sort(samples, samples + SAMPLES);
    return samples[SAMPLES / 2];
}

// The work runs twice. The first run warms up, and keeps the GPU busy while the host queues the
// second, so that the span between the events holds no wait for the host.
template <typename Work> double sample_ms(Work work) {
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));

    work();
    CHECK(cudaEventRecord(start));
    work();
    CHECK(cudaEventRecord(stop));
    CHECK(cudaGetLastError());
    CHECK(cudaEventSynchronize(stop));

    float time_ms = 0;
    CHECK(cudaEventElapsedTime(&time_ms, start, stop));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    return time_ms;
}

template <typename Work> double median_ms(Work work) {
    double samples[SAMPLES];
    for (double &sample : samples)
        sample = sample_ms(work);
    return median(samples);
}

// FLOPs or bytes in, GFLOPS or GB/s out.
inline double billions_per_second(double amount, double time_ms) {
    return amount / time_ms / 1e6;
}

inline double millions_per_second(double amount, double time_ms) {
    return amount / time_ms / 1e3;
}

__device__ inline uint64_t now_ns() {
    uint64_t time_ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time_ns));
    return time_ns;
}

// One thread counts its SM's cycles for a span of real time, asleep for nearly all of it.
static __global__ void watch_clock(double *clock_ghz, uint64_t span_ns) {
    const uint64_t start_ns = now_ns();
    const long long start_cycles = clock64();
    while (now_ns() - start_ns < span_ns)
        __nanosleep(1000);
    *clock_ghz = (double)(clock64() - start_cycles) / (double)(now_ns() - start_ns);
}

// The SM clock during one run of the work, which takes time_ms. This run is not the timed one,
// since the watcher takes up room on an SM.
template <typename Work> double sample_clock_ghz(Work work, double time_ms) {
    cudaStream_t beside;
    CHECK(cudaStreamCreateWithFlags(&beside, cudaStreamNonBlocking));
    double *result = NULL;
    CHECK(cudaMalloc(&result, sizeof *result));

    watch_clock<<<1, 1, 0, beside>>>(result, (uint64_t)(time_ms * 1e6));
    work();
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());

    double clock_ghz = 0;
    CHECK(cudaMemcpy(&clock_ghz, result, sizeof clock_ghz, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(result));
    CHECK(cudaStreamDestroy(beside));
    return clock_ghz;
}

struct clocked_time {
    double time_ms, clock_ghz;
};

template <typename Work> clocked_time median_with_clock(Work work) {
    double time_ms[SAMPLES], clock_ghz[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        time_ms[i] = sample_ms(work);
        clock_ghz[i] = sample_clock_ghz(work, time_ms[i]);
    }
    return {median(time_ms), median(clock_ghz)};
}

#endif
