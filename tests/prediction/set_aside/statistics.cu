// Statistics of the columns of a row-major table, whose sides are multiples of 32.
#include "../program.cuh"

// A thread owns one column.
__global__ void mean_by_thread(float *out, const float *in, int rows, int cols) {
    float sum = 0;
    for (int r = 0; r < rows; r++)
        sum += in[r * cols + thread_x()];
    out[thread_x()] = sum / rows;
}

// A block of 256 owns one column.
__global__ void mean_by_block(float *out, const float *in, int rows, int cols) {
    float sum = 0;
    for (int r = threadIdx.x; r < rows; r += 256)
        sum += in[r * cols + blockIdx.x];
    sum = reduce<256>(sum);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum / rows;
}

// A thread owns `share` rows of one column, and adds their part of the mean atomically.
__global__ void mean_atomic(float *out, const float *in, int rows, int cols, int share) {
    float sum = 0;
    for (int r = thread_y() * share; r < (thread_y() + 1) * share; r++)
        sum += in[r * cols + thread_x()];
    atomicAdd(&out[thread_x()], sum / rows);
}

// A thread owns one column, and finds its variance by Welford's method.
__global__ void variance_welford(float *out, const float *in, int rows, int cols) {
    float mean = 0, squares = 0;
    for (int r = 0; r < rows; r++) {
        const float x = in[r * cols + thread_x()], change = x - mean;
        mean += change / (r + 1);
        squares += change * (x - mean);
    }
    out[thread_x()] = squares / rows;
}

// A block of 32 x 32 owns 32 columns, and sums their first two moments as doubles.
__global__ void variance_tiled(float *out, const float *in, int rows, int cols) {
    __shared__ double sums[32][33], squares[32][33];
    double sum = 0, square = 0;
    for (int r = threadIdx.y; r < rows; r += 32) {
        const double x = in[r * cols + thread_x()];
        sum += x;
        square += x * x;
    }
    sums[threadIdx.y][threadIdx.x] = sum;
    squares[threadIdx.y][threadIdx.x] = square;
    __syncthreads(); // Below, a warp gathers one column's sums from all the warps.
    sum = reduce<32>(sums[threadIdx.x][threadIdx.y]) / rows;
    square = reduce<32>(squares[threadIdx.x][threadIdx.y]) / rows;
    if (threadIdx.x == 0)
        out[32 * blockIdx.x + threadIdx.y] = square - sum * sum;
}

// A thread owns one cell, and turns it into a z-score.
__global__ void standardize(float *out, const float *in, const float *mean, const float *variance,
                            int cols) {
    const int i = thread_y() * cols + thread_x();
    out[i] = (in[i] - mean[thread_x()]) / sqrtf(variance[thread_x()] + 1e-5f);
}

// A thread owns one cell, and averages it with the cells below it in its column.
__global__ void rolling_mean(float *out, const float *in, int cols, int window) {
    float sum = 0;
    for (int j = 0; j < window; j++)
        sum += in[thread_x() + j * cols];
    out[thread_x()] = sum / window;
}

// A thread owns one pair of columns, and finds their covariance about the given means.
__global__ void covariance(float *out, const float *in, const float *mean, int rows, int cols) {
    const int a = thread_y(), b = thread_x();
    float sum = 0;
    for (int r = 0; r < rows; r++)
        sum += (in[r * cols + a] - mean[a]) * (in[r * cols + b] - mean[b]);
    out[a * cols + b] = sum / rows;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int rows = sized(12288, 64), cols = sized(3072, 32), n = rows * cols;
    const input<float> in(n, random_real), mean(cols, random_real), variance(cols, random_real);
    output out(n * sizeof(float));
    const auto moment = [&](int col, int power) {
        double sum = 0;
        for (int r = 0; r < rows; r++)
            sum += pow(in[r * cols + col], power);
        return sum / rows;
    };

    out.expect<float>(cols, 1e-5, [&](int i) { return moment(i, 1); });
    run(mean_by_thread, cover(cols, sized(256, 32)), out, in, rows, cols);
    run(mean_by_block, {dim3(cols), 256}, out, in, rows, cols);
    run(mean_atomic, cover(dim3(cols, rows), dim3(16, 16)), out, in, rows, cols, 1);
    run(mean_atomic, cover(dim3(cols, rows / 64), dim3(sized(128, 32))), out, in, rows, cols, 64);
    out.expect<float>(cols, 1e-5, [&](int i) { return moment(i, 2) - pow(moment(i, 1), 2); });
    run(variance_welford, cover(cols, sized(64, 32)), out, in, rows, cols);
    run(variance_tiled, {dim3(cols / 32), dim3(32, 32)}, out, in, rows, cols);
    out.expect<float>(
        n, 1e-5, [&](int i) { return (in[i] - mean[i % cols]) / sqrt(variance[i % cols] + 1e-5); });
    run(standardize, cover(dim3(cols, rows), dim3(32, 8)), out, in, mean, variance, cols);
    const int window = 20, windows = (rows - window) * cols;
    out.expect<float>(windows, 1e-5, [&](int i) {
        double sum = 0;
        for (int j = 0; j < window; j++)
            sum += in[i + j * cols];
        return sum / window;
    });
    run(rolling_mean, cover(windows, 128), out, in, cols, window);
    const int features = sized(512, 32);
    out.expect<float>(features * features, 1e-5, [&](int i) {
        const int a = i / features, b = i % features;
        double sum = 0;
        for (int r = 0; r < rows; r++)
            sum += (in[r * features + a] - mean[a]) * (in[r * features + b] - mean[b]);
        return sum / rows;
    });
    run(covariance, cover(dim3(features, features), dim3(16, 16)), out, in, mean, rows, features);
}
