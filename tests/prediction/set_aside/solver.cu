// Batches of small linear systems, differential equations and roots.
#include "../program.cuh"

// Solves the system with diagonals -1, 4, -1 by the Thomas algorithm. Unknowns lie `stride` apart.
template <int N> __host__ __device__ void thomas(float *x, const float *b, int stride) {
    float upper[N], right[N];
    upper[0] = -0.25f;
    right[0] = b[0] / 4;
    for (int j = 1; j < N; j++) {
        upper[j] = -1 / (4 + upper[j - 1]);
        right[j] = -(b[j * stride] + right[j - 1]) * upper[j];
    }
    float next = 0;
    for (int j = N - 1; j >= 0; j--) {
        next = right[j] - upper[j] * next;
        x[j * stride] = next;
    }
}

// Solves N rows of N + 1 values by Gauss-Jordan elimination, with N added to the diagonal.
template <int N> __host__ __device__ void eliminate(float *x, const float *system) {
    float a[N][N + 1];
    for (int r = 0; r < N; r++)
        for (int c = 0; c <= N; c++)
            a[r][c] = system[r * (N + 1) + c] + (r == c ? N : 0);
    for (int k = 0; k < N; k++)
        for (int r = 0; r < N; r++) {
            const float factor = r == k ? 0 : a[r][k] / a[k][k];
            for (int c = k + 1; c <= N; c++)
                a[r][c] -= factor * a[k][c];
        }
    for (int r = 0; r < N; r++)
        x[r] = a[r][N] / a[r][r];
}

// Returns the angle of a pendulum that starts at rest, after steps of fourth-order Runge-Kutta.
template <class T> __host__ __device__ T swing(T angle, int steps) {
    const T h = 0.01;
    T speed = 0;
    for (int step = 0; step < steps; step++) {
        const T a1 = -sin(angle), v2 = speed + h / 2 * a1;
        const T a2 = -sin(angle + h / 2 * speed), v3 = speed + h / 2 * a2;
        const T a3 = -sin(angle + h / 2 * v2), v4 = speed + h * a3;
        const T a4 = -sin(angle + h * v3);
        angle += h / 6 * (speed + 2 * v2 + 2 * v3 + v4);
        speed += h / 6 * (a1 + 2 * a2 + 2 * a3 + a4);
    }
    return angle;
}

// Returns x of the Lorenz system after Euler steps.
__host__ __device__ inline float lorenz(float x, int steps) {
    float y = 1, z = 1;
    for (int step = 0; step < steps; step++) {
        const float dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 8.0f / 3 * z;
        x += 0.002f * dx;
        y += 0.002f * dy;
        z += 0.002f * dz;
    }
    return x;
}

// Solves Kepler's equation by Newton's method.
__host__ __device__ inline float kepler(float mean, float eccentricity) {
    float angle = 3.14159265f;
    for (int step = 0; step < 20; step++) {
        const float change =
            (angle - eccentricity * sinf(angle) - mean) / (1 - eccentricity * cosf(angle));
        angle -= change;
        if (fabsf(change) < 1e-5f)
            break;
    }
    return angle;
}

// A thread owns one system of 64 unknowns.
__global__ void tridiagonal(float *out, const float *in, int system_stride, int stride) {
    thomas<64>(out + thread_x() * system_stride, in + thread_x() * system_stride, stride);
}

// A thread owns one dense system.
template <int N> __global__ void dense_by_thread(float *out, const float *in) {
    eliminate<N>(out + thread_x() * N, in + thread_x() * N * (N + 1));
}

// A block of (N + 1) x N owns one dense system, and a thread owns one of its values.
template <int N> __global__ void dense_by_block(float *out, const float *in) {
    __shared__ float a[N][N + 1];
    const int r = threadIdx.y, c = threadIdx.x;
    a[r][c] = in[(blockIdx.x * N + r) * (N + 1) + c] + (r == c ? N : 0);
    for (int k = 0; k < N; k++) {
        __syncthreads(); // Below, a thread reads the row and column that others just updated.
        if (r != k && c > k)
            a[r][c] -= a[r][k] / a[k][k] * a[k][c];
    }
    if (c == N)
        out[blockIdx.x * N + r] = a[r][N] / a[r][r];
}

// A thread owns one pendulum.
template <class T> __global__ void pendulums(float *out, const float *in, int steps) {
    out[thread_x()] = swing<T>(3 * in[thread_x()], steps);
}

// A thread owns one trajectory.
__global__ void trajectories(float *out, const float *in, int steps) {
    out[thread_x()] = lorenz(in[thread_x()], steps);
}

// A thread owns one orbit, and stops when its own root has converged.
__global__ void orbits(float *out, const float2 *in) {
    out[thread_x()] = kepler(6.28f * in[thread_x()].x, 0.9f * in[thread_x()].y);
}

template <int N> void expect_dense(output &out, const input<float> &in, int systems) {
    out.expect<float>(systems * N, 1e-5, [&in](int i) {
        float x[N];
        eliminate<N>(x, &in[i / N * N * (N + 1)]);
        return x[i % N];
    });
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(40 << 20, 10240), lines = sized(1 << 19, 128);
    const input<float> in(n, random_real);
    output out(n * sizeof(float));

    for (const int stride : {1, lines}) {
        out.expect<float>(lines * 64, 1e-5, [&, stride](int i) {
            const int j = i / stride % 64;
            std::vector<float> x(64 * stride);
            thomas<64>(x.data(), &in[i - j * stride], stride);
            return x[j * stride];
        });
        run(tridiagonal, cover(lines, stride == 1 ? 64 : 128), out, in, stride == 1 ? 64 : 1,
            stride);
    }
    expect_dense<4>(out, in, n / 20);
    run(dense_by_thread<4>, cover(n / 20, 256), out, in);
    const int systems = sized(1 << 17, 32);
    expect_dense<16>(out, in, systems);
    run(dense_by_thread<16>, cover(systems, sized(64, 32)), out, in);
    run(dense_by_block<16>, {dim3(systems), dim3(17, 16)}, out, in);
    const int count = sized(1 << 19, 256), steps = sized(250, 5);
    out.expect<float>(count, 1e-5, [&](int i) { return swing<double>(3 * in[i], steps); });
    run(pendulums<double>, cover(count, 128), out, in, steps);
    run(pendulums<float>, cover(count, 256), out, in, steps);
    out.expect<float>(count, 1e-4, [&](int i) { return lorenz(in[i], 8 * steps); });
    run(trajectories, cover(count, 256), out, in, 8 * steps);
    out.expect<float>(n / 4, 1e-4,
                      [&](int i) { return kepler(6.28f * in[2 * i], 0.9f * in[2 * i + 1]); });
    run(orbits, cover(n / 4, 256), out, in);
}
