// Attention over heads of n tokens, in separate steps and fused. n is a multiple of 64.
#include "../program.cuh"

constexpr int D = 64;           // floats in a token's query, key or value
constexpr float SCALE = 0.125f; // 1 / sqrt(D)

// A thread makes one score from global memory.
__global__ void scores_naive(float *out, const float *q, const float *k, int n) {
    const int query = blockIdx.z * n + thread_y(), key = blockIdx.z * n + thread_x();
    float sum = 0;
    for (int d = 0; d < D; d++)
        sum += q[query * D + d] * k[key * D + d];
    out[query * n + thread_x()] = sum * SCALE;
}

// A block of 16 x 16 keeps its queries and keys in shared memory, and a thread makes P x P scores.
template <int P> __global__ void scores_tiled(float *out, const float *q, const float *k, int n) {
    __shared__ float queries[16 * P][D + 1], keys[16 * P][D + 1];
    const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.z * n + blockIdx.y * 16 * P,
              left = blockIdx.x * 16 * P;
    for (int i = 16 * y + x; i < 16 * P * D; i += 256) {
        queries[i / D][i % D] = q[top * D + i];
        keys[i / D][i % D] = k[(blockIdx.z * n + left) * D + i];
    }
    __syncthreads(); // below, a thread reads rows that others filled
    float sums[P][P] = {};
    for (int d = 0; d < D; d++)
        for (int i = 0; i < P; i++)
            for (int j = 0; j < P; j++)
                sums[i][j] += queries[y + 16 * i][d] * keys[x + 16 * j][d];
    for (int i = 0; i < P; i++)
        for (int j = 0; j < P; j++)
            out[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j] * SCALE;
}

// A warp turns one row of scores into weights, with none for later tokens.
__global__ void causal_softmax(float *out, const float *scores, int n) {
    const int row = thread_x() / 32, lane = threadIdx.x % 32, last = row % n;
    float most = -INFINITY, total = 0;
    for (int j = lane; j <= last; j += 32)
        most = fmaxf(most, scores[row * n + j]);
    most = reduce<32>(most, [](float a, float b) { return fmaxf(a, b); });
    for (int j = lane; j <= last; j += 32)
        total += expf(scores[row * n + j] - most);
    total = reduce<32>(total);
    for (int j = lane; j < n; j += 32)
        out[row * n + j] = j <= last ? expf(scores[row * n + j] - most) / total : 0;
}

// A thread makes one float of a token's weighted sum of values.
__global__ void mix_values(float *out, const float *weights, const float *v, int n) {
    const int row = thread_x() / D, d = thread_x() % D, head = row / n;
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += weights[row * n + j] * v[(head * n + j) * D + d];
    out[thread_x()] = sum;
}

// A thread owns one query and runs an online softmax, while keys and values pass through tiles.
template <bool CAUSAL>
__global__ void online_tiled(float *out, const float *q, const float *k, const float *v, int n) {
    __shared__ float keys[32 * D], values[32 * D];
    const int row = thread_x(), base = row / n * n,
              end = CAUSAL ? (blockIdx.x + 1) * blockDim.x : base + n;
    float query[D], sums[D] = {}, most = -INFINITY, total = 0;
    for (int d = 0; d < D; d++)
        query[d] = q[row * D + d] * SCALE;
    for (int first = base; first < end; first += 32) {
        for (int i = threadIdx.x; i < 32 * D; i += blockDim.x) {
            keys[i] = k[first * D + i];
            values[i] = v[first * D + i];
        }
        __syncthreads(); // below, a thread reads rows that others filled
        for (int j = 0; j < 32 && (!CAUSAL || first + j <= row); j++) {
            float score = 0;
#pragma unroll
            for (int d = 0; d < D; d++)
                score += query[d] * keys[j * D + d];
            const float next = fmaxf(most, score), fade = __expf(most - next),
                        weight = __expf(score - next);
#pragma unroll
            for (int d = 0; d < D; d++)
                sums[d] = sums[d] * fade + weight * values[j * D + d];
            total = total * fade + weight;
            most = next;
        }
        __syncthreads(); // the next copy overwrites rows that others may be reading
    }
    for (int d = 0; d < D; d++)
        out[row * D + d] = sums[d] / total;
}

// A warp owns one query and runs an online softmax over the last `window` tokens.
__global__ void online_warp(float2 *out, const float2 *q, const float2 *k, const float2 *v, int n,
                            int window) {
    const int row = thread_x() / 32, lane = threadIdx.x % 32;
    const float2 query = q[thread_x()];
    float2 sum = {0, 0};
    float most = -INFINITY, total = 0;
    for (int j = max(row / n * n, row - window + 1); j <= row; j++) {
        const float2 key = k[j * 32 + lane], value = v[j * 32 + lane];
        const float score = SCALE * reduce<32>(query.x * key.x + query.y * key.y);
        const float next = fmaxf(most, score), fade = expf(most - next),
                    weight = expf(score - next);
        sum = {sum.x * fade + weight * value.x, sum.y * fade + weight * value.y};
        total = total * fade + weight;
        most = next;
    }
    out[thread_x()] = {sum.x / total, sum.y / total};
}

// A thread turns one pair of floats by an angle that grows with the token's position.
__global__ void rotary(float2 *out, const float2 *in, int n) {
    const int i = thread_x();
    const float angle = i / 32 % n * powf(10000, -(i % 32) / 32.0f), c = cosf(angle),
                s = sinf(angle);
    out[i] = {in[i].x * c - in[i].y * s, in[i].x * s + in[i].y * c};
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int heads = sized(16, 2), n = sized(1024, 64), rows = heads * n;
    const input<float> q(rows * D, random_real), k(rows * D, random_real), v(rows * D, random_real),
        scores(rows * n, random_real);
    output out(rows * n * sizeof(float));
    const auto score = [&](int row, int key) {
        double sum = 0;
        for (int d = 0; d < D; d++)
            sum += q[row * D + d] * k[key * D + d];
        return sum * SCALE;
    };
    const auto expect_attention = [&](bool is_causal, int window) {
        out.expect<float>(rows * D, 1e-4, [&, is_causal, window](int i) {
            const int row = i / D, base = row / n * n;
            double sum = 0, total = 0;
            for (int j = max(base, row - window + 1); j < (is_causal ? row + 1 : base + n); j++) {
                const double weight = exp(score(row, j));
                sum += weight * v[j * D + i % D];
                total += weight;
            }
            return sum / total;
        });
    };

    out.expect<float>(rows * n, 1e-5, [&](int i) { return score(i / n, i / n / n * n + i % n); });
    run(scores_naive, cover(dim3(n, n, heads), dim3(16, 16)), out, q, k, n);
    run(scores_tiled<1>, cover(dim3(n, n, heads), dim3(16, 16)), out, q, k, n);
    run(scores_tiled<4>, cover(dim3(n / 4, n / 4, heads), dim3(16, 16)), out, q, k, n);
    out.expect<float>(rows * n, 1e-5, [&](int i) {
        double total = 0;
        for (int j = 0; j <= i / n % n; j++)
            total += exp(scores[i / n * n + j]);
        return i % n <= i / n % n ? exp(scores[i]) / total : 0;
    });
    run(causal_softmax, cover(rows * 32, 128), out, scores, n);
    out.expect<float>(rows * D, 1e-5, [&](int i) {
        double sum = 0;
        for (int j = 0; j < n; j++)
            sum += scores[i / D * n + j] * v[(i / D / n * n + j) * D + i % D];
        return sum;
    });
    run(mix_values, cover(rows * D, 256), out, scores, v, n);
    expect_attention(false, n);
    run(online_tiled<false>, cover(rows, 64), out, q, k, v, n);
    expect_attention(true, n);
    run(online_tiled<true>, cover(rows, 32), out, q, k, v, n);
    run(online_warp, cover(rows * 32, 256), out, q, k, v, n, n);
    expect_attention(true, n / 8);
    run(online_warp, cover(rows * 32, 128), out, q, k, v, n, n / 8);
    out.expect<float>(rows * n, 1e-4, [&](int i) {
        const double angle = i / D % n * pow(10000, -(i / 2 % 32) / 32.0);
        return scores[i] * cos(angle) + (i % 2 ? 1 : -1) * scores[i ^ 1] * sin(angle);
    });
    run(rotary, cover(rows * n / 2, 256), out, scores, n);
}
