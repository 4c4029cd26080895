// Measures the labs' functions beside their peers: the peaks at the measured clock, cudaMemcpy,
// CUB and cuBLAS. It checks every output, cuBLAS's too, and needs 4 GiB of free GPU memory.
//
// Linked with solutions/ it measures the references, and linked with labs/ the starters.
#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <iterator>
#include <string.h>
#include <vector>

#include "kernels/support/fma_peak.cuh"
#include "kernels/support/problems.cuh"
#include "kernels/support/signals.cuh"
#include "kernels/support/tensor_problems.cuh"
#include "kernels/support/timing.cuh"

__global__ void matmul_kernel(float *c, const float *a, const float *b, int n); // lab 02's

extern "C" {
double benchmark(float *c, const float *a, const float *b, int n);
void fma_fp32(float *y, const float *x, float c, int steps, size_t n);
void fma_fp64(double *y, const double *x, double c, int steps, size_t n);
void fma_fp16(__half *y, const __half *x, float c, int steps, size_t n);
void triad(float *a, const float *b, const float *c, float s, size_t n);
void transpose(float *out, const float *in, int rows, int cols);
void sum(float *out, const float *in, size_t n);
void polynomial(float *y, const float *x, const float *c, int k, size_t n);
void window_sum(float *out, const float *in, int w, size_t n);
void motion(float *out, const float *a, const float *b, size_t n);
// Labs 10 and 11 both define sgemm, so tools/bench.mk renames each.
typedef void sgemm_function(float *c, const float *a, const float *b, int m, int n, int k);
sgemm_function sgemm_10, sgemm_11;
typedef void peak_function(float *c, const __half *a, const __half *b, int m, int steps);
peak_function wmma_fp16, mma_fp16, wgmma_peak;
void mma_tf32(float *c, const float *a, const float *b, int m, int steps);
void mma_int8(int *c, const int8_t *a, const int8_t *b, int m, int steps);
typedef void hgemm_function(float *c, const __half *a, const __half *b, int m, int n, int k);
hgemm_function hgemm, hopper_gemm;
}

static bool are_starters; // as the program's name says
static const float one = 1;
static const float zero = 0;

static void check_cublas(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS)
        return;
    fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
    exit(2);
}

static void print_row(const char *name, const char *unit, double rate, const char *peer,
                      double peer_rate) {
    printf("%-12s %-10s %9.0f   %-17s %9.0f   %5.3f\n", name, unit, rate, peer, peer_rate,
           rate / peer_rate);
}

static void free_arrays(std::initializer_list<void *> arrays) {
    for (void *array : arrays)
        CHECK(cudaFree(array));
}

template <typename Problem> static double peak_gflops(const Problem &problem, double clock_ghz) {
    return fma_peak_gflops(sizeof *problem.out, clock_ghz);
}

template <typename T, typename Sum>
static double peak_gflops(const product_problem<T, Sum> &, double clock_ghz) {
    return tensor_peak_gflops(sizeof(T), clock_ghz);
}

// For a problem whose only peer is the peak of the unit that it runs on.
template <typename Problem, typename Ours>
static void race_the_peak(const Problem &problem, double flops, const char *name, Ours ours) {
    const clocked_time run = median_with_clock(ours);
    verify(problem, name);

    char peer[32];
    snprintf(peer, sizeof peer, "peak at %.0f MHz", run.clock_ghz * 1000);
    print_row(name, "GFLOPS", billions_per_second(flops, run.time_ms), peer,
              peak_gflops(problem, run.clock_ghz));
}

template <typename T, typename Real>
static void bench_fma(const char *name, void (*function)(T *, const T *, Real, int, size_t),
                      size_t n) {
    const fma_problem<T> p = {n, 4096};
    race_the_peak(p, p.flops, name, [&] { function(p.out, p.x, p.c, p.steps, p.n); });
    free_arrays({p.x, p.out});
}

static void bench_triad(cublasHandle_t) {
    const triad_problem p = {1 << 28};
    const size_t array_bytes = p.n * sizeof(float);
    const auto ours = [&] { triad(p.out, p.b, p.c, p.s, p.n); };
    const auto peer = [&] { CHECK(cudaMemcpy(p.out, p.b, array_bytes, cudaMemcpyDeviceToDevice)); };
    ours();
    verify(p, "triad");

    const paired_times times = alternate(ours, peer);
    print_row("triad", "GB/s", billions_per_second(p.bytes, times.ours_ms), "cudaMemcpy",
              billions_per_second(2.0 * array_bytes, times.peer_ms)); // read once, written once
    free_arrays({p.b, p.c, p.out});
}

// For a peer that solves the same problem, at a cost of `amount` FLOPs or bytes.
template <typename Problem, typename Ours, typename Peer>
static void race(const Problem &problem, double amount, const char *unit, const char *name,
                 Ours ours, const char *peer_name, Peer peer) {
    ours();
    verify(problem, name);
    peer();
    verify(problem, peer_name);

    const paired_times times = alternate(ours, peer);
    print_row(name, unit, billions_per_second(amount, times.ours_ms), peer_name,
              billions_per_second(amount, times.peer_ms));
}

static void bench_transpose(cublasHandle_t cublas) {
    const int side = 16384;
    const transpose_problem p = {side};
    const auto ours = [&] { transpose(p.out, p.in, side, side); };
    const auto peer = [&] {
        check_cublas(cublasSgeam(cublas, CUBLAS_OP_T, CUBLAS_OP_N, side, side, &one, p.in, side,
                                 &zero, p.out, side, p.out, side));
    };
    race(p, p.bytes, "GB/s", "transpose", ours, "cublasSgeam", peer);
    free_arrays({p.in, p.out});
}

static void bench_sum(cublasHandle_t) {
    const sum_problem p = {1 << 28};
    size_t scratch_bytes = 0;
    CHECK(cub::DeviceReduce::Sum(NULL, scratch_bytes, p.in, p.out, (int)p.length));
    char *scratch = new_output<char>(scratch_bytes);
    const auto ours = [&] { sum(p.out, p.in, p.length); };
    const auto peer = [&] {
        CHECK(cub::DeviceReduce::Sum(scratch, scratch_bytes, p.in, p.out, (int)p.length));
    };
    race(p, p.bytes, "GB/s", "sum", ours, "CUB", peer);
    free_arrays({p.in, p.out, scratch});
}

static void bench_polynomial(cublasHandle_t) {
    const polynomial_problem p = {1 << 26, 128};
    race_the_peak(p, 2.0 * p.k * p.n, "polynomial", [&] { polynomial(p.out, p.x, p.c, p.k, p.n); });
    free_arrays({p.x, p.c, p.out});
}

// What lab 02's function reports, beside this program's own timing of its kernel. Only that
// kernel's output is checked, since the starter's launch fails.
static void bench_timer(cublasHandle_t) {
    const int side = 2048, tile = 16;
    const sgemm_problem p = {side};
    const double time_ms = median_ms([&] {
        matmul_kernel<<<dim3(side / tile, side / tile), dim3(tile, tile)>>>(p.out, p.a, p.b, side);
    });
    verify(p, "matmul_kernel");

    const std::vector<float> ones(p.n, 1);
    std::vector<float> product(p.n);
    const double reported = benchmark(product.data(), ones.data(), ones.data(), side);
    const bool launched = cudaGetLastError() == cudaSuccess;
    print_row(launched ? "benchmark" : "(no launch)", "GFLOPS", reported, "its kernel, timed",
              billions_per_second(p.flops, time_ms));
    free_arrays({p.a, p.b, p.out});
}

// The peer is a copy of as many bytes as the problem needs.
template <typename Problem, typename Ours>
static void race_a_copy(const Problem &p, size_t bytes_each, const char *name, Ours ours) {
    const size_t size_bytes = p.n * bytes_each / 2;
    char *from = new_output<char>(size_bytes), *to = new_output<char>(size_bytes);
    ours();
    verify(p, name);

    const paired_times times =
        alternate(ours, [&] { CHECK(cudaMemcpy(to, from, size_bytes, cudaMemcpyDeviceToDevice)); });
    print_row(name, "Mresults/s", millions_per_second(p.n, times.ours_ms), "cudaMemcpy",
              millions_per_second(p.n, times.peer_ms));
    free_arrays({from, to, p.out});
}

static void bench_results_lab(cublasHandle_t) {
    const window_problem w = {1 << 26, 256};
    race_a_copy(w, 8, "window_sum", [&] { window_sum(w.out, w.in, w.w, w.n); });
    const motion_problem m = {1 << 26};
    race_a_copy(m, 12, "motion", [&] { motion(m.out, m.a, m.b, m.n); });
    free_arrays({w.in, m.a, m.b});
}

static void bench_sgemm(cublasHandle_t cublas, sgemm_function *sgemm, const char *name, int side) {
    const sgemm_problem p = {side};
    const auto ours = [&] { sgemm(p.out, p.a, p.b, side, side, side); };
    // cuBLAS is column-major, so it sees each matrix transposed, and (a b)^T is b^T a^T.
    const auto peer = [&] {
        check_cublas(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, p.b,
                                 side, p.a, side, &zero, p.out, side));
    };
    race(p, p.flops, "GFLOPS", name, ours, "cublasSgemm", peer);
    free_arrays({p.a, p.b, p.out});
}

static void bench_fma_lab(cublasHandle_t) {
    bench_fma("fma_fp32", fma_fp32, 1 << 24);
    bench_fma("fma_fp64", fma_fp64, 1 << 23);
    bench_fma("fma_fp16", fma_fp16, 1 << 25);
}

template <sgemm_function *SGEMM> static void bench_sgemm_lab(cublasHandle_t cublas) {
    bench_sgemm(cublas, SGEMM, "sgemm 2048", 2048);
    bench_sgemm(cublas, SGEMM, "sgemm 4096", 4096);
}

template <typename T, typename Sum>
static void bench_tensor_peak(const char *name,
                              void (*function)(Sum *, const T *, const T *, int, int), int m, int n,
                              int k, int steps) {
    const product_problem<T, Sum> p = {m, n, k, steps};
    race_the_peak(p, p.flops, name, [&] { function(p.out, p.a, p.b, m, steps); });
    free_arrays({p.a, p.b, p.out});
}

static void bench_hgemm(cublasHandle_t cublas, hgemm_function *gemm, const char *name) {
    const int side = 4096;
    const product_problem<__half> p = {side, side, side};
    const auto ours = [&] { gemm(p.out, p.a, p.b, side, side, side); };
    // To cuBLAS, c is transposed: (a b^T)^T is b a^T, and it sees b^T and a^T.
    const auto peer = [&] {
        check_cublas(cublasGemmEx(cublas, CUBLAS_OP_T, CUBLAS_OP_N, side, side, side, &one, p.b,
                                  CUDA_R_16F, side, p.a, CUDA_R_16F, side, &zero, p.out, CUDA_R_32F,
                                  side, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    };
    race(p, p.flops, "GFLOPS", name, ours, "cublasGemmEx", peer);
    free_arrays({p.a, p.b, p.out});
}

static void bench_tensor_peak_lab(cublasHandle_t) {
    bench_tensor_peak("wmma_fp16", wmma_fp16, 1 << 20, 32, 16, 2048);
    if (are_starters)
        return; // the others do not give the right answer yet
    bench_tensor_peak("mma_fp16", mma_fp16, 1 << 20, 32, 16, 2048);
    if (capability() >= 80)
        bench_tensor_peak("mma_tf32", mma_tf32, 1 << 20, 32, 8, 2048);
    bench_tensor_peak("mma_int8", mma_int8, 1 << 20, 32, 32, 2048);
}

static void bench_tensor_gemm_lab(cublasHandle_t cublas) {
    bench_hgemm(cublas, hgemm, "hgemm");
}

static void bench_hopper_lab(cublasHandle_t cublas) {
    bench_tensor_peak("wgmma_peak", wgmma_peak, 64 * 2508, 256, 64, 512);
    bench_hgemm(cublas, hopper_gemm, "hopper_gemm");
}

struct lab_bench {
    const char *name;
    void (*bench)(cublasHandle_t cublas);
    int only_capability; // 0 if any will do
};

// The sizes are the largest that the labs time, but the fp32 products are the customary cubes.
static const lab_bench benches[] = {
    {"02-timing", bench_timer},
    {"04-fma-peak", bench_fma_lab},
    {"05-bandwidth", bench_triad},
    {"06-transpose", bench_transpose},
    {"07-reduction", bench_sum},
    {"08-roofline", bench_polynomial},
    {"09-results-per-second", bench_results_lab},
    {"10-sgemm-tiled", bench_sgemm_lab<sgemm_10>},
    {"11-sgemm-registers", bench_sgemm_lab<sgemm_11>},
    {"12-tensor-peak", bench_tensor_peak_lab},
    {"13-tensor-gemm", bench_tensor_gemm_lab},
    {"14-hopper", bench_hopper_lab, 90},
};

int main(int argc, char **argv) {
    const auto is_wanted = [&](auto &lab) { return argc == 1 || strcmp(argv[1], lab.name) == 0; };
    if (argc > 2 || std::none_of(std::begin(benches), std::end(benches), is_wanted)) {
        fprintf(stderr, "usage: %s [LAB], where LAB is a whole name, like 06-transpose\n", argv[0]);
        return 2;
    }

    are_starters = strstr(basename(argv[0]), "starters");
    print_origin("kernels/reference_bench.cu");
    cublasHandle_t cublas;
    check_cublas(cublasCreate(&cublas));
    printf("%-12s %-10s %9s   %-17s %9s   %5s\n", "task", "unit", "rate", "peer", "its rate",
           "ratio");
    for (const auto &lab : benches) {
        if (!is_wanted(lab))
            continue;
        if (lab.only_capability && argc == 1 && capability() != lab.only_capability) {
            printf("%s is left out: it needs sm_%d\n", lab.name, lab.only_capability);
            continue;
        }
        if (lab.only_capability)
            require_capability(lab.only_capability, lab.only_capability);
        lab.bench(cublas);
    }
    check_cublas(cublasDestroy(cublas));
}
