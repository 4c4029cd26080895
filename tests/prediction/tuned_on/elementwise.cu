// Element-by-element kernels over types from bytes to double2, in several layouts and sizes. All
// read the same bytes.
#include <cuda_fp16.h>

#include "../program.cuh"

// A thread doubles WIDTH neighbouring values of type T, which it moves as one access.
template <class T, int WIDTH> __global__ void twice(T *out, const T *in, int n) {
    struct alignas(WIDTH * sizeof(T)) pack {
        T values[WIDTH];
    };
    for (int i = thread_x(); i < n / WIDTH; i += grid_threads()) {
        pack own = ((const pack *)in)[i];
        for (T &value : own.values)
            value = value + value;
        ((pack *)out)[i] = own;
    }
}

// A thread doubles the first USED of a record's FIELDS floats, in an array of structures.
template <int FIELDS, int USED> __global__ void structures(float *out, const float *in) {
    for (int field = 0; field < USED; field++)
        out[thread_x() * FIELDS + field] = 2 * in[thread_x() * FIELDS + field];
}

// A thread doubles all of a record's FIELDS floats, in a structure of arrays.
template <int FIELDS>
__global__ void arrays(float *__restrict__ out, const float *__restrict__ in, int records) {
    for (int field = 0; field < FIELDS; field++)
        out[field * records + thread_x()] = 2 * in[field * records + thread_x()];
}

// A thread turns one pixel of three bytes to grey.
__global__ void grey(uint8_t *out, const uint8_t *in) {
    const uint8_t *pixel = &in[3 * thread_x()];
    out[thread_x()] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
}

// A thread writes one float, and reads nothing.
__global__ void ramp(float *out) {
    out[thread_x()] = thread_x();
}

// Runs `twice` over the first `bytes` of the input, with a thread for each access unless `blocks`
// is given.
template <class T, int WIDTH>
void run_twice(output &out, const input<unsigned> &in, int bytes, int threads, int blocks = 0) {
    const int n = bytes / sizeof(T);
    out.expect<T>(n, 0, [&](int i) {
        T value;
        memcpy((void *)&value, (const char *)in.host.data() + i * sizeof(T), sizeof(T));
        return 2 * (double)value;
    });
    run(twice<T, WIDTH>, cover(blocks ? blocks * threads : n / WIDTH, threads), out, in, n);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int bytes = sized(180 << 20, 192 << 8), floats = bytes / 4;
    // With every byte from 0x38 to 0x3f, each type reads an ordinary number that it can double.
    const input<unsigned> in(floats, [](int) { return 0x38383838 | (random_bits() & 0x07070707); });
    output out(bytes);

    run_twice<uint8_t, 1>(out, in, bytes, 256);
    run_twice<uint8_t, 16>(out, in, bytes, 256);
    run_twice<__half, 1>(out, in, bytes, 512);
    run_twice<__half, 2>(out, in, bytes, 256, sized(528, 2));
    run_twice<float, 2>(out, in, bytes, 64);
    run_twice<double, 1>(out, in, bytes, 1024);
    run_twice<double, 2>(out, in, bytes, 128);
    run_twice<float, 1>(out, in, bytes / 16, 32); // this and the next fit in L2
    run_twice<float, 4>(out, in, bytes / 16, 256, sized(16, 1));
    run_twice<float, 1>(out, in, bytes / 192, 128, 1);

    const auto expect_fields = [&](int fields, int used) {
        out.expect<float>(floats, 0, [&, fields, used](int i) {
            float value;
            memcpy(&value, &in[i], sizeof(value));
            return i % fields < used ? 2 * value : 0;
        });
    };
    expect_fields(6, 6);
    run(structures<6, 6>, cover(floats / 6, 256), out, in);
    run(arrays<6>, cover(floats / 6, 256), out, in, floats / 6);
    expect_fields(16, 1);
    run(structures<16, 1>, cover(floats / 16, 256), out, in);

    out.expect<uint8_t>(bytes / 3, 0, [&](int i) {
        const uint8_t *pixel = (const uint8_t *)in.host.data() + 3 * i;
        return (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) / 256;
    });
    run(grey, cover(bytes / 3, 256), out, in);
    out.expect<float>(floats, 0, [](int i) { return i; });
    run(ramp, cover(floats, 512), out);
}
