// Loss functions over a batch of scores and targets, both in (0, 1).
#include "../program.cuh"

__host__ __device__ inline float huber(float x, float y) {
    const float distance = fabsf(x - y);
    return distance < 0.25f ? 0.5f * distance * distance : 0.25f * (distance - 0.125f);
}

__host__ __device__ inline float focal(float logit, float target, float gamma) {
    const float p = 1 / (1 + expf(-logit));
    return -target * powf(1 - p, gamma) * logf(p) - (1 - target) * powf(p, gamma) * logf(1 - p);
}

// Returns one less the intersection over the union. A box is its corner and then its size.
__host__ __device__ inline float overlap_loss(const float *p, const float *q) {
    const float wide = fmaxf(0, fminf(p[0] + p[2], q[0] + q[2]) - fmaxf(p[0], q[0]));
    const float high = fmaxf(0, fminf(p[1] + p[3], q[1] + q[3]) - fmaxf(p[1], q[1]));
    return 1 - wide * high / (p[2] * p[3] + q[2] * q[3] - wide * high + 1e-6f);
}

// Returns the logistic loss of one item against every item of its list that should rank lower.
__host__ __device__ inline float ranking_loss(const float *x, const float *y, int item,
                                              int length) {
    float total = 0;
    for (int j = 0; j < length; j++)
        if (y[item] > y[j])
            total += log1pf(expf(x[j] - x[item]));
    return total;
}

// A thread owns one score, and adds its loss to that of its row with an atomic.
__global__ void huber_by_atomic(float *out, const float *x, const float *y, int width) {
    atomicAdd(&out[thread_x() / width], huber(x[thread_x()], y[thread_x()]));
}

// A block of 128 owns one row, and reads it as float4s.
__global__ void huber_by_block(float *out, const float4 *x, const float4 *y, int quads) {
    float total = 0;
    for (int j = threadIdx.x; j < quads; j += 128) {
        const float4 p = x[blockIdx.x * quads + j], q = y[blockIdx.x * quads + j];
        total += huber(p.x, q.x) + huber(p.y, q.y) + huber(p.z, q.z) + huber(p.w, q.w);
    }
    total = reduce<128>(total);
    if (threadIdx.x == 0)
        out[blockIdx.x] = total;
}

// A thread adds up the Kullback-Leibler divergence of one row.
__global__ void divergence_by_thread(float *out, const float *x, const float *y, int width) {
    float total = 0;
    for (int i = thread_x() * width; i < (thread_x() + 1) * width; i++)
        total += y[i] * logf(y[i] / x[i]);
    out[thread_x()] = total;
}

// A warp adds up the divergence of one row, with the fast logarithm.
__global__ void divergence_by_warp(float *out, const float *x, const float *y, int width) {
    const int row = thread_x() / 32;
    float total = 0;
    for (int j = threadIdx.x % 32; j < width; j += 32)
        total += y[row * width + j] * (__logf(y[row * width + j]) - __logf(x[row * width + j]));
    total = reduce<32>(total);
    if (threadIdx.x % 32 == 0)
        out[row] = total;
}

// A thread finds the focal loss of one score, as the formula is written.
__global__ void focal_plain(float *out, const float *x, const float *y, float gamma) {
    out[thread_x()] = focal(x[thread_x()], y[thread_x()], gamma);
}

// A thread finds the focal loss of four scores, for a gamma of 2, with one logarithm each.
__global__ void focal_squared(float *__restrict__ out, const float *__restrict__ x,
                              const float *__restrict__ y) {
    for (int j = 0; j < 4; j++) {
        const int i = (4 * blockIdx.x + j) * blockDim.x + threadIdx.x;
        const float p = __fdividef(1, 1 + __expf(-x[i])), log_p = __logf(p);
        out[i] = -y[i] * (1 - p) * (1 - p) * log_p - (1 - y[i]) * p * p * (log_p - x[i]);
    }
}

// A thread finds the binary cross entropy of one score, in doubles.
__global__ void cross_entropy(float *out, const float *x, const float *y) {
    const int i = thread_x();
    out[i] = -y[i] * log((double)x[i]) - (1.0 - y[i]) * log(1.0 - x[i]);
}

// A thread compares one pair of boxes.
__global__ void boxes(float *out, const float *x, const float *y) {
    out[thread_x()] = overlap_loss(x + 4 * thread_x(), y + 4 * thread_x());
}

// A block owns one list, and a thread one item.
__global__ void ranking(float *out, const float *x, const float *y) {
    const int first = blockIdx.x * blockDim.x;
    out[thread_x()] = ranking_loss(x + first, y + first, threadIdx.x, blockDim.x);
}

// A block owns one list of 128, which it stages with its exponentials. A thread owns one item.
__global__ void ranking_staged(float *out, const float *x, const float *y) {
    __shared__ float2 items[128];
    const float2 own = {__expf(x[thread_x()]), y[thread_x()]};
    items[threadIdx.x] = own;
    __syncthreads(); // below, a thread reads items that others staged
    const float inverse = 1 / own.x;
    float total = 0;
    for (int j = 0; j < 128; j++)
        total += own.y > items[j].y ? __logf(1 + items[j].x * inverse) : 0;
    out[thread_x()] = total;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int rows = sized(24576, 32), width = sized(1024, 128), n = rows * width;
    const auto inside = [](int) { return 0.01f + 0.98f * random_real(); };
    const input<float> x(n, inside), y(n, inside);
    output out(n * sizeof(float));
    const auto by_row = [&](auto term) {
        return [=](int row) {
            double total = 0;
            for (int i = row * width; i < (row + 1) * width; i++)
                total += term(i);
            return total;
        };
    };

    out.expect<float>(rows, 1e-4, by_row([&](int i) { return huber(x[i], y[i]); }));
    run(huber_by_atomic, cover(n, 256), out, x, y, width);
    run(huber_by_block, {dim3(rows), dim3(128)}, out, x, y, width / 4);
    out.expect<float>(rows, 1e-4, by_row([&](int i) { return y[i] * log(y[i] / x[i]); }));
    run(divergence_by_thread, cover(rows, sized(256, 32)), out, x, y, width);
    run(divergence_by_warp, cover(32 * rows, 256), out, x, y, width);
    out.expect<float>(n, 1e-5, [&](int i) { return focal(x[i], y[i], 2); });
    run(focal_plain, cover(n, 256), out, x, y, 2.0f);
    run(focal_squared, cover(n / 4, 256), out, x, y);
    out.expect<float>(n, 1e-5,
                      [&](int i) { return -y[i] * log(x[i]) - (1 - y[i]) * log1p(-x[i]); });
    run(cross_entropy, cover(n, 1024), out, x, y);
    out.expect<float>(n / 4, 1e-4, [&](int i) { return overlap_loss(&x[4 * i], &y[4 * i]); });
    run(boxes, cover(n / 4, 128), out, x, y);
    out.expect<float>(n / 8, 1e-4, [&](int i) {
        return ranking_loss(&x[i / 128 * 128], &y[i / 128 * 128], i % 128, 128);
    });
    run(ranking, cover(n / 8, 128), out, x, y);
    run(ranking_staged, cover(n / 8, 128), out, x, y);
}
