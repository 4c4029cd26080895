// Lab 12: the error of dot products of k numbers between 0 and 1, by the format of the inputs and
// of the sums. Prints CSV.
// Needs sm_80.
#include <math.h>
#include <mma.h>
#include <vector>

#include "kernels/support/gpu.cuh"

using namespace nvcuda::wmma;

constexpr int SIDE = 16; // of the result, whose 256 errors are averaged
constexpr int LONGEST = 16384;

template <typename T> __global__ void convert(T *to, const float *from, bool rounds_to_tf32) {
    const float value = fabsf(from[grid_thread()]);
    to[grid_thread()] = rounds_to_tf32 ? __float_to_tf32(value) : value;
}

// `in` has the 16 rows of a and then those of b.
template <typename Sum> __global__ void with_fma(double *out, const float *in, int k) {
    const float *a = &in[threadIdx.x / SIDE * LONGEST];
    const float *b = &in[(SIDE + threadIdx.x % SIDE) * LONGEST];
    Sum sum = 0;
    for (int i = 0; i < k; i++)
        sum += (Sum)a[i] * (Sum)b[i];
    out[threadIdx.x] = sum;
}

template <typename Format, int DEPTH, typename Sum, typename T>
__global__ void with_wmma(double *out, const T *in, int k) {
    fragment<matrix_a, SIDE, SIDE, DEPTH, Format, row_major> a;
    fragment<matrix_b, SIDE, SIDE, DEPTH, Format, col_major> b;
    fragment<accumulator, SIDE, SIDE, DEPTH, Sum> sums;
    fill_fragment(sums, 0.0f);
    for (int first = 0; first < k; first += DEPTH) {
        load_matrix_sync(a, &in[first], LONGEST);
        load_matrix_sync(b, &in[SIDE * LONGEST + first], LONGEST);
        mma_sync(sums, a, b, sums);
    }
    __shared__ __align__(32) Sum results[SIDE * SIDE];
    store_matrix_sync(results, sums, SIDE, mem_row_major);
    __syncwarp(); // below, a lane reads what other lanes stored
    for (int i = threadIdx.x; i < SIDE * SIDE; i += 32)
        out[i] = (float)results[i];
}

template <typename T> static T *converted(const float *signed_values, bool rounds_to_tf32) {
    T *values = new_output<T>(2 * SIDE * LONGEST);
    convert<<<2 * SIDE * LONGEST / 256, 256>>>(values, signed_values, rounds_to_tf32);
    return values;
}

static std::vector<double> fetch(const double *out) {
    CHECK(cudaGetLastError());
    std::vector<double> values(SIDE * SIDE);
    CHECK(cudaMemcpy(values.data(), out, SIDE * SIDE * sizeof *out, cudaMemcpyDeviceToHost));
    return values;
}

int main() {
    require_capability(80);
    const float *values = new_input<float>(2 * SIDE * LONGEST, (1 << 24) - 1, 0x1p-24f);
    const float *floats = converted<float>(values, false), *tf32s = converted<float>(values, true);
    const __half *halves = converted<__half>(values, false);
    double *out = new_output<double>(SIDE * SIDE);

    print_origin("make -s sweep-tensor-precision");
    puts("k,unit,inputs,sums,mean_relative_error");
    for (int k : {16, 1024, LONGEST}) {
        with_fma<double><<<1, SIDE * SIDE>>>(out, floats, k);
        const std::vector<double> exact = fetch(out);
        const auto report = [&](const char *method) {
            const std::vector<double> got = fetch(out);
            double error = 0;
            for (size_t i = 0; i < got.size(); i++)
                error += fabs(got[i] / exact[i] - 1) / got.size();
            printf("%d,%s,%.1e\n", k, method, error);
        };
        with_fma<float><<<1, SIDE * SIDE>>>(out, floats, k);
        report("FMA,fp32,fp32");
        with_wmma<precision::tf32, 8, float><<<1, 32>>>(out, tf32s, k);
        report("tensor,TF32 rounded,fp32");
        with_wmma<precision::tf32, 8, float><<<1, 32>>>(out, floats, k);
        report("tensor,TF32 cut off,fp32");
        with_wmma<__half, 16, float><<<1, 32>>>(out, halves, k);
        report("tensor,fp16,fp32");
        with_wmma<__half, 16, __half><<<1, 32>>>(out, halves, k);
        report("tensor,fp16,fp16");
    }
}
