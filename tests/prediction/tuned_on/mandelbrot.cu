// Escape times of the Mandelbrot set, in loops whose length differs from pixel to pixel. A kernel's
// SCENE only names its case.
#include "../program.cuh"

enum scene { WHOLE, EDGE, INSIDE, OUTSIDE };

// A square picture of side x side pixels, where side is a multiple of 32.
struct view {
    float left, top, step;
    int side, most;
};

// One pixel's iteration. The FMAs are written out, so that the host rounds as the device does.
template <class T> struct orbit {
    T cx, cy, x = 0, y = 0;
    int steps = 0;

    __host__ __device__ orbit(view v, int col, int row)
        : cx(fma((T)col, (T)v.step, (T)v.left)), cy(fma((T)row, (T)v.step, (T)v.top)) {
    }
    __host__ __device__ bool goes_on(int most) const {
        return steps < most && fma(x, x, y * y) <= 4;
    }
    __host__ __device__ void advance() {
        const T next_x = fma(x, x, fma(-y, y, cx));
        y = fma(x + x, y, cy);
        x = next_x;
        steps++;
    }
};

template <class T> __host__ __device__ int escape_time(view v, int col, int row) {
    orbit<T> z(v, col, row);
    while (z.goes_on(v.most))
        z.advance();
    return z.steps;
}

// A thread owns one pixel.
template <scene SCENE, class T> __global__ void pixels(int *out, view v) {
    out[thread_y() * v.side + thread_x()] = escape_time<T>(v, thread_x(), thread_y());
}

// A thread owns one row, so the slowest rows finish long after the rest.
__global__ void whole_rows(int *out, view v) {
    for (int col = 0; col < v.side; col++)
        out[thread_x() * v.side + col] = escape_time<float>(v, col, thread_x());
}

// A block owns one band of consecutive pixels, or with INTERLEAVED strides over the whole picture.
template <bool INTERLEAVED> __global__ void fixed_grid(int *out, view v) {
    const int n = v.side * v.side, band = (n + gridDim.x - 1) / gridDim.x;
    const int first = INTERLEAVED ? thread_x() : blockIdx.x * band + threadIdx.x;
    const int end = INTERLEAVED ? n : min(n, (int)(blockIdx.x + 1) * band);
    for (int i = first; i < end; i += INTERLEAVED ? grid_threads() : blockDim.x)
        out[i] = escape_time<float>(v, i % v.side, i / v.side);
}

// A warp takes 32 x EACH pixels at a time from a queue, until none is left.
template <int EACH> __global__ void queue(int *out, view v, int *next) {
    for (;;) {
        int first = 0;
        if (threadIdx.x % 32 == 0)
            first = atomicAdd(next, 32 * EACH);
        first = __shfl_sync(ALL_LANES, first, 0);
        if (first >= v.side * v.side)
            return;
        for (int i = first + threadIdx.x % 32; i < first + 32 * EACH; i += 32)
            out[i] = escape_time<float>(v, i % v.side, i / v.side);
    }
}

// Returns the view of a square of the plane, and expects its escape times in the type T.
template <class T> view look(output &out, float left, float top, float width, int side, int most) {
    const view v = {left, top, width / side, side, most};
    out.expect<int>(side * side, 0,
                    [v](int i) { return escape_time<T>(v, i % v.side, i / v.side); });
    return v;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int side = sized(4096, 32), most = sized(512, 40);
    output out(side * side * sizeof(int));
    const counters next(sizeof(int));
    const dim3 size(side, side);
    const shape resident = {dim3(sized(1056, 3)), dim3(256)};

    view v = look<float>(out, -2, -1.5f, 3, side, most);
    for (dim3 block : {dim3(16, 16), dim3(32, 32), dim3(4, 4)})
        run(pixels<WHOLE, float>, cover(size, block), out, v);
    run(fixed_grid<false>, resident, out, v);
    run(fixed_grid<true>, resident, out, v);
    run(queue<1>, resident, out, v, next);
    run(queue<8>, resident, out, v, next);
    v = look<double>(out, -2, -1.5f, 3, side, most);
    run(pixels<WHOLE, double>, cover(size, dim3(32, 8)), out, v);
    v = look<float>(out, -2, -1.5f, 3, sized(1024, 32), most / 4);
    run(whole_rows, cover(v.side, 32), out, v);
    v = look<float>(out, -0.76f, 0.08f, 0.04f, side, 2 * most);
    run(pixels<EDGE, float>, cover(size, dim3(32, 4)), out, v);
    v = look<float>(out, -0.3f, -0.2f, 0.4f, side, most / 2);
    run(pixels<INSIDE, float>, cover(size, dim3(32, 8)), out, v);
    v = look<float>(out, 0.5f, 0.5f, 1, side, most);
    run(pixels<OUTSIDE, float>, cover(size, dim3(32, 8)), out, v);
}
