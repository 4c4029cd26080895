// Special functions, fast and exact, in fp32 and fp64. Most cases call one often enough to hide the
// memory traffic.
#include "../program.cuh"

enum function {
    SIN,
    FAST_SIN,
    HUGE_SIN,
    EXP,
    FAST_EXP,
    LOG,
    DIVIDE,
    FAST_DIVIDE,
    SQRT,
    RSQRT,
    POW,
    GELU
};

template <function F, class T> __host__ __device__ T apply(T x) {
#ifdef __CUDA_ARCH__
    if (F == FAST_SIN)
        return __sinf(x);
    if (F == FAST_EXP)
        return __expf(x);
    if (F == FAST_DIVIDE)
        return __fdividef(x, x + 1);
    if (F == RSQRT)
        return rsqrt(x);
#endif
    switch (F) {
    case SIN:
    case FAST_SIN:
        return sin(x);
    case HUGE_SIN: // far enough out to need the slow reduction of the argument
        return sin(x * (1 << 20));
    case EXP:
    case FAST_EXP:
        return exp(x);
    case LOG:
        return log(x);
    case DIVIDE:
    case FAST_DIVIDE:
        return x / (x + 1);
    case SQRT:
        return sqrt(x);
    case RSQRT:
        return 1 / sqrt(x);
    case POW:
        return pow(x, x);
    default:
        return x / 2 * (1 + tanh((T)0.7978846 * (x + (T)0.044715 * x * x * x)));
    }
}

// A thread adds up the function at `points` places, 1/64 apart.
template <function F, class T> __global__ void tabulate(float *out, const float *in, int points) {
    T x = in[thread_x()], sum = 0;
    for (int i = 0; i < points; i++) {
        sum += apply<F>(x);
        x += (T)1 / 64;
    }
    out[thread_x()] = sum;
}

template <function F, class T>
void run_case(output &out, const input<float> &in, int n, int points) {
    out.expect<float>(n, 1e-4, [&](int i) {
        double sum = 0;
        for (int j = 0; j < points; j++)
            sum += apply<F>(in[i] + j / 64.0);
        return sum;
    });
    run(tabulate<F, T>, cover(n, 256), out, in, points);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int most = sized(1 << 25, 1024), n = sized(1 << 21, 256), points = sized(128, 9);
    // Multiples of 2^-16 stay exact as the kernel steps along.
    const input<float> in(most, [](int) { return 0.5f + (random_bits() >> 16) / 65536.0f; });
    output out(most * sizeof(float));

    run_case<SIN, float>(out, in, n, points);
    run_case<FAST_SIN, float>(out, in, n, points);
    run_case<HUGE_SIN, float>(out, in, n, points);
    run_case<EXP, float>(out, in, n, points);
    run_case<FAST_EXP, float>(out, in, n, points);
    run_case<LOG, float>(out, in, n, points);
    run_case<DIVIDE, float>(out, in, n, points);
    run_case<FAST_DIVIDE, float>(out, in, n, points);
    run_case<SQRT, float>(out, in, n, points);
    run_case<RSQRT, float>(out, in, sized(8192, 256), sized(16384, 9)); // too few blocks
    run_case<POW, float>(out, in, n, points);
    run_case<GELU, float>(out, in, most, 1);
    run_case<SIN, double>(out, in, n, points);
    run_case<EXP, double>(out, in, n, points);
    run_case<DIVIDE, double>(out, in, n, points);
    run_case<LOG, double>(out, in, most, 1);
}
