// The softmax of each row of a matrix. GROUP threads share a row, and the grid has just enough of
// them.
#include "../program.cuh"

struct larger {
    __device__ float operator()(float a, float b) const {
        return fmaxf(a, b);
    }
};

// A group reads its row three times: for the largest value, for the sum, and to write the results.
template <int GROUP> __global__ void three_passes(float *out, const float *in, int cols) {
    const int start = thread_x() / GROUP * cols, lane = threadIdx.x % GROUP;
    float most = -INFINITY, sum = 0;
    for (int i = lane; i < cols; i += GROUP)
        most = fmaxf(most, in[start + i]);
    most = reduce<GROUP>(most, larger{});
    for (int i = lane; i < cols; i += GROUP)
        sum += expf(in[start + i] - most);
    sum = reduce<GROUP>(sum);
    for (int i = lane; i < cols; i += GROUP)
        out[start + i] = expf(in[start + i] - most) / sum;
}

// A group finds the largest value and the sum in one pass, by rescaling the sum as it goes.
template <int GROUP> __global__ void online(float *out, const float *in, int cols) {
    const int start = thread_x() / GROUP * cols, lane = threadIdx.x % GROUP;
    float own_most = -1e30f, sum = 0;
    for (int i = lane; i < cols; i += GROUP) {
        const float value = in[start + i], most = fmaxf(own_most, value);
        sum = sum * __expf(own_most - most) + __expf(value - most);
        own_most = most;
    }
    const float most = reduce<GROUP>(own_most, larger{});
    const float scale = 1 / reduce<GROUP>(sum * __expf(own_most - most));
    for (int i = lane; i < cols; i += GROUP)
        out[start + i] = __expf(in[start + i] - most) * scale;
}

// A group keeps its row of GROUP x EACH values in registers.
template <int GROUP, int EACH> __global__ void in_registers(float *out, const float *in) {
    const int first = thread_x() / GROUP * GROUP * EACH + threadIdx.x % GROUP;
    float values[EACH], most = -INFINITY, sum = 0;
    for (int e = 0; e < EACH; e++) {
        values[e] = in[first + e * GROUP];
        most = fmaxf(most, values[e]);
    }
    most = reduce<GROUP>(most, larger{});
    for (int e = 0; e < EACH; e++) {
        values[e] = __expf(values[e] - most);
        sum += values[e];
    }
    const float scale = 1 / reduce<GROUP>(sum);
    for (int e = 0; e < EACH; e++)
        out[first + e * GROUP] = values[e] * scale;
}

// A block keeps its row in dynamic shared memory, whose size limits the occupancy.
template <int THREADS> __global__ void in_shared(float *out, const float *in, int cols) {
    extern __shared__ float row[];
    float most = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < cols; i += THREADS) {
        row[i] = in[blockIdx.x * cols + i];
        most = fmaxf(most, row[i]);
    }
    most = reduce<THREADS>(most, larger{});
    for (int i = threadIdx.x; i < cols; i += THREADS) {
        row[i] = expf(row[i] - most);
        sum += row[i];
    }
    sum = reduce<THREADS>(sum);
    for (int i = threadIdx.x; i < cols; i += THREADS)
        out[blockIdx.x * cols + i] = row[i] / sum;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(1 << 25, 1 << 15);
    const input<float> in(n, [](int) { return 8 * random_real(); });
    output out(n * sizeof(float));

    // Returns the number of rows of this length.
    const auto rows_of = [&](int cols) {
        out.expect<float>(n, 1e-6, [&, cols, sum = 0.0](int i) mutable {
            if (i % cols == 0) {
                sum = 0;
                for (int j = 0; j < cols; j++)
                    sum += exp((double)in[i + j]);
            }
            return exp((double)in[i]) / sum;
        });
        return n / cols;
    };
    int rows = rows_of(16);
    run(three_passes<1>, cover(rows, 256), out, in, 16);
    run(three_passes<32>, cover(rows * 32, 128), out, in, 16);
    run(in_registers<4, 4>, cover(rows * 4, 256), out, in);
    rows = rows_of(1024);
    run(online<1>, cover(rows, 32), out, in, 1024);
    run(three_passes<32>, cover(rows * 32, 256), out, in, 1024);
    run(three_passes<1024>, cover(rows * 1024, 1024), out, in, 1024);
    run(online<128>, cover(rows * 128, 128), out, in, 1024);
    run(in_registers<32, 32>, cover(rows * 32, 128), out, in);
    rows = rows_of(8192);
    run(three_passes<256>, cover(rows * 256, 256), out, in, 8192);
    run(in_registers<512, 16>, cover(rows * 512, 512), out, in);
    run(in_shared<128>, {dim3(rows), dim3(128), 8192 * sizeof(float)}, out, in, 8192);
    const int longest = sized(1 << 19, 1 << 14); // fewer rows than SMs
    rows = rows_of(longest);
    run(online<1024>, cover(rows * 1024, 1024), out, in, longest);
}
