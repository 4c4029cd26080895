// Fourier transforms of many short signals, and single steps of a long one. Sizes are powers of 2.
#include "../program.cuh"

#include <complex>

__device__ inline float2 operator+(float2 a, float2 b) {
    return {a.x + b.x, a.y + b.y};
}

__device__ inline float2 operator-(float2 a, float2 b) {
    return {a.x - b.x, a.y - b.y};
}

__device__ inline float2 operator*(float2 a, float2 b) {
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

// Returns exp(-2 pi i j / n).
__device__ inline float2 twiddle(int j, int n) {
    float2 w;
    sincospif(-2.0f * j / n, &w.y, &w.x);
    return w;
}

// A thread does one butterfly of a radix-2 step in global memory.
__global__ void radix2_step(float2 *out, const float2 *in, int span) {
    const int j = thread_x() % span, i = 2 * thread_x() - j;
    const float2 a = in[i], b = in[i + span] * twiddle(j, 2 * span);
    out[i] = a + b;
    out[i + span] = a - b;
}

// A thread moves one point to the place whose index has its bits reversed.
__global__ void bit_reverse(float2 *out, const float2 *in, int bits) {
    out[__brev(thread_x()) >> (32 - bits)] = in[thread_x()];
}

// A block transforms one signal in place in shared memory, with a butterfly for each thread.
template <int BITS> __global__ void shared_in_place(float2 *out, const float2 *in) {
    constexpr int N = 1 << BITS;
    __shared__ float2 points[N];
    const int t = threadIdx.x;
    for (int i = t; i < N; i += N / 2)
        points[__brev(i) >> (32 - BITS)] = in[blockIdx.x * N + i];
    for (int span = 1; span < N; span *= 2) {
        __syncthreads(); // this step reads what others wrote in the last
        const int j = t & (span - 1), i = 2 * t - j;
        const float2 a = points[i], b = points[i + span] * twiddle(j, 2 * span);
        points[i] = a + b;
        points[i + span] = a - b;
    }
    __syncthreads(); // below, a thread stores points that others made
    for (int i = t; i < N; i += N / 2)
        out[blockIdx.x * N + i] = points[i];
}

// A block transforms 256 points by Stockham's steps between two buffers, with a table of roots.
__global__ void stockham(float2 *out, const float2 *in, const float2 *__restrict__ roots) {
    __shared__ float2 points[2][256];
    const int t = threadIdx.x;
    int now = 0;
    for (int i = t; i < 256; i += 128)
        points[0][i] = in[blockIdx.x * 256 + i];
    for (int span = 1; span < 256; span *= 2, now ^= 1) {
        __syncthreads(); // this step reads what others wrote in the last
        const int j = t & (span - 1);
        const float2 a = points[now][t], b = points[now][t + 128] * roots[j * (128 / span)];
        points[now ^ 1][2 * t - j] = a + b;
        points[now ^ 1][2 * t - j + span] = a - b;
    }
    for (int i = t; i < 256; i += 128)
        out[blockIdx.x * 256 + i] = points[now][i]; // the thread's own last two
}

// A warp transforms 32 points by shuffles.
__global__ void warp_fft(float2 *out, const float2 *in) {
    const int lane = threadIdx.x % 32;
    float2 own = in[thread_x() - lane + (__brev(lane) >> 27)];
    for (int span = 1; span < 32; span *= 2) {
        if (lane & span)
            own = own * twiddle(lane & (span - 1), 2 * span);
        const float2 other = {__shfl_xor_sync(ALL_LANES, own.x, span),
                              __shfl_xor_sync(ALL_LANES, own.y, span)};
        own = lane & span ? other - own : own + other;
    }
    out[thread_x()] = own;
}

// A thread makes one frequency by the definition, with a sine and a cosine for every term.
__global__ void dft_direct(float2 *out, const float2 *in, int length) {
    const int f = thread_x() % length;
    float2 sum = {0, 0};
    for (int j = 0; j < length; j++) {
        const float angle = -6.2831853f * f * j / length;
        sum = sum + in[thread_x() - f + j] * make_float2(cosf(angle), sinf(angle));
    }
    out[thread_x()] = sum;
}

// A thread of 256 makes one frequency of 64 from a signal and roots in shared memory.
__global__ void dft_table(float2 *out, const float2 *in, const float2 *roots) {
    __shared__ float2 points[256], table[64];
    const int t = threadIdx.x, f = t % 64;
    points[t] = in[thread_x()];
    if (t < 64)
        table[t] = roots[4 * t];
    __syncthreads(); // below, a thread reads what others loaded
    float2 sum = {0, 0};
    for (int j = 0; j < 64; j++)
        sum = sum + points[t - f + j] * table[f * j % 64];
    out[thread_x()] = sum;
}

// A thread transforms four neighbouring points in registers.
__global__ void dft4(float2 *out, const float2 *in) {
    const int i = 4 * thread_x();
    const float2 a = in[i] + in[i + 2], b = in[i] - in[i + 2], c = in[i + 1] + in[i + 3],
                 d = in[i + 1] - in[i + 3], turned = {d.y, -d.x};
    out[i] = a + c;
    out[i + 1] = b + turned;
    out[i + 2] = a - c;
    out[i + 3] = b - turned;
}

static std::complex<double> root(int j, int n) {
    return std::polar(1.0, -2 * M_PI * j / n);
}

static double part(std::complex<double> z, int i) {
    return i % 2 ? z.imag() : z.real();
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int bits = sized(23, 10), n = 1 << bits;
    const input<float> in(2 * n, [](int) { return random_real() - 0.5f; }),
        roots(512, [](int i) { return part(root(i / 2, 256), i); });
    output out(n * sizeof(float2));
    const auto point = [&](int i) { return std::complex<double>(in[2 * i], in[2 * i + 1]); };
    const auto expect_transforms = [&](int length) {
        out.expect<float>(2 * n, 1e-3, [&, length](int i) {
            const int f = i / 2 % length;
            std::complex<double> sum = 0;
            for (int j = 0; j < length; j++)
                sum += point(i / 2 - f + j) * root(f * j, length);
            return part(sum, i);
        });
    };

    for (const int span : {2, n / 8}) {
        out.expect<float>(2 * n, 1e-5, [&](int i) {
            const int p = i / 2;
            return part(point(p & ~span) + point(p | span) * root(p % (2 * span), 2 * span), i);
        });
        run(radix2_step, cover(n / 2, span == 2 ? 256 : 128), out, in, span);
    }
    out.expect<float>(2 * n, 0, [&](int i) {
        int from = 0;
        for (int b = 0; b < bits; b++)
            from = 2 * from + (i / 2 >> b & 1);
        return part(point(from), i);
    });
    run(bit_reverse, cover(n, 256), out, in, bits);
    expect_transforms(1024);
    run(shared_in_place<10>, cover(n / 2, 512), out, in);
    expect_transforms(256);
    run(stockham, cover(n / 2, 128), out, in, roots);
    expect_transforms(64);
    run(shared_in_place<6>, cover(n / 2, 32), out, in);
    run(dft_direct, cover(n, 256), out, in, 64);
    run(dft_table, cover(n, 256), out, in, roots);
    expect_transforms(32);
    run(warp_fft, cover(n, 256), out, in);
    expect_transforms(4);
    run(dft4, cover(n / 4, 128), out, in);
}
