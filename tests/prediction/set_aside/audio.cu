// Filters, resampling and metering of audio tracks. Every input ends in TAPS spare samples.
#include "../program.cuh"

constexpr int TAPS = 96;

__constant__ float constant_taps[TAPS];

// Returns the next output of a low-pass biquad, and advances its two delays.
__host__ __device__ inline float biquad(float2 &delay, float x) {
    const float y = 0.0675f * x + delay.x;
    delay = {0.135f * x + 1.143f * y + delay.y, 0.0675f * x - 0.4128f * y};
    return y;
}

// Returns sample i of the signal at 4/3 of its rate, from a windowed sinc of 16 taps.
__host__ __device__ inline float sinc_sample(const float *in, int i) {
    const int first = i * 3 / 4;
    const float fraction = i * 3 % 4 * 0.25f;
    float sum = 0;
    for (int j = 0; j < 16; j++) {
        const float t = 3.14159265f * (j - 7 - fraction);
        sum += in[first + j] * (t == 0 ? 1 : sinf(t) / t) * (0.5f + 0.5f * cosf(t / 8));
    }
    return sum;
}

// A thread owns one output of a FIR filter, and keeps every `step`th one.
__global__ void fir(float *out, const float *in, const float *taps, int count, int step) {
    float sum = 0;
    for (int j = 0; j < count; j++)
        sum += taps[j] * in[thread_x() * step + j];
    out[thread_x()] = sum;
}

// A block owns 256 outputs, and stages their inputs in shared memory.
__global__ void fir_shared(float *out, const float *in) {
    __shared__ float window[256 + TAPS];
    for (int j = threadIdx.x; j < 256 + TAPS; j += 256)
        window[j] = in[blockIdx.x * 256 + j];
    __syncthreads(); // Below, a thread reads samples that others loaded.
    float sum = 0;
#pragma unroll
    for (int j = 0; j < TAPS; j++)
        sum += constant_taps[j] * window[threadIdx.x + j];
    out[thread_x()] = sum;
}

// A thread owns one track, whose samples lie `stride` apart.
__global__ void low_pass(float *out, const float *in, int length, int track_stride, int stride) {
    float2 delay = {0, 0};
    for (int t = 0; t < length; t++) {
        const int at = thread_x() * track_stride + t * stride;
        out[at] = biquad(delay, in[at]);
    }
}

// A thread owns one output, and computes its filter's weights as it goes.
__global__ void resample_sinc(float *out, const float *in) {
    out[thread_x()] = sinc_sample(in, thread_x());
}

// A thread owns one output at 4/3 of the rate, and interpolates between two samples.
__global__ void resample_linear(float *out, const float *in) {
    const int first = thread_x() * 3 / 4;
    const float fraction = thread_x() * 3 % 4 * 0.25f;
    out[thread_x()] = in[first] + fraction * (in[first + 1] - in[first]);
}

// A thread owns one sample, and encodes it as a mu-law byte.
__global__ void mu_law(uint8_t *out, const float *in) {
    const float x = in[thread_x()];
    out[thread_x()] = 128 + 127 * copysignf(log1pf(255 * fabsf(x)) / logf(256), x);
}

// A block owns one frame, and a thread owns one lag of its autocorrelation.
__global__ void autocorrelate(float *out, const float *in, int length) {
    const float *frame = in + blockIdx.x * length;
    float sum = 0;
    for (int t = threadIdx.x; t < length; t++)
        sum += frame[t] * frame[t - threadIdx.x];
    out[thread_x()] = sum;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int tracks = sized(8192, 64), length = sized(4096, 32), n = tracks * length;
    const input<float> in(n + TAPS, [](int) { return 2 * random_real() - 1; });
    const input<float> taps(TAPS, random_real);
    CHECK(cudaMemcpyToSymbol(constant_taps, taps.host.data(), taps.size_bytes));
    output out(n * sizeof(float));

    for (const int step : {4, 1}) {
        out.expect<float>(n / step, 1e-4, [&, step](int i) {
            double sum = 0;
            for (int j = 0; j < TAPS; j++)
                sum += taps[j] * in[i * step + j];
            return sum;
        });
        run(fir, cover(n / step, 256), out, in, taps, TAPS, step);
    }
    run(fir_shared, cover(n, 256), out, in);
    for (const int stride : {1, tracks}) {
        out.expect<float>(n, 1e-4, [&, stride](int i) {
            float2 delay = {0, 0};
            for (int back = i / stride % length; back > 0; back--)
                biquad(delay, in[i - back * stride]);
            return biquad(delay, in[i]);
        });
        run(low_pass, cover(tracks, stride == 1 ? 64 : 32), out, in, length,
            stride == 1 ? length : 1, stride);
    }
    out.expect<float>(n / 2, 1e-4, [&](int i) { return sinc_sample(in.host.data(), i); });
    run(resample_sinc, cover(n / 2, 256), out, in);
    out.expect<float>(n, 1e-5, [&](int i) {
        const int first = i * 0.75;
        return in[first] + (i * 0.75 - first) * (in[first + 1] - in[first]);
    });
    run(resample_linear, cover(n, 512), out, in);
    out.expect<uint8_t>(n, 0.02, [&](int i) {
        return (int)(128 + 127 * copysign(log1p(255 * fabs(in[i])) / log(256), in[i]));
    });
    run(mu_law, cover(n, 256), out, in);
    const int frame = sized(1024, 64), lags = sized(256, 32), frames = n / frame / 4;
    out.expect<float>(frames * lags, 1e-4, [&](int i) {
        double sum = 0;
        for (int t = i % lags; t < frame; t++)
            sum += in[i / lags * frame + t] * in[i / lags * frame + t - i % lags];
        return sum;
    });
    run(autocorrelate, {dim3(frames), dim3(lags)}, out, in, frame);
}
