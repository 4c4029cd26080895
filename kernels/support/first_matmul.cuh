// For lab 02's sweeps: the lab's own kernel, and the host's clock.
#ifndef KERNELS_SUPPORT_FIRST_MATMUL_CUH
#define KERNELS_SUPPORT_FIRST_MATMUL_CUH

#include <algorithm>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// Both files have a CHECK of their own, and define the same names.
namespace starter {
#define benchmark starter_benchmark
#include "labs/02-timing/benchmark.cu"
#undef benchmark
} // namespace starter

namespace reference {
#include "solutions/02-timing/benchmark.cu"
}
#undef CHECK

#include "kernels/support/problems.cuh"
#include "kernels/support/timing.cuh"

// By the host's clock, with no wait but the work's own.
template <typename Work> double host_ms(Work work) {
    const double start_s = starter::now_s();
    work();
    return 1e3 * (starter::now_s() - start_s);
}

#endif
