// y = a x for sparse matrices with 16 entries a row on average. A kernel's MATRIX only names its
// case.
#include "../program.cuh"

constexpr int WIDTH = 16;

enum matrix { BANDED, RANDOM, UNEVEN };

// GROUP neighbouring threads share one row in CSR: 1 is the scalar kernel, and 32 the vector one.
template <matrix MATRIX, int GROUP>
__global__ void csr(float *y, const int *starts, const int *cols, const float *values,
                    const float *x) {
    const int row = thread_x() / GROUP, lane = threadIdx.x % GROUP;
    float sum = 0;
    for (int i = starts[row] + lane; i < starts[row + 1]; i += GROUP)
        sum += values[i] * x[cols[i]];
    sum = reduce<GROUP>(sum);
    if (lane == 0)
        y[row] = sum;
}

// A thread owns one row in ELL, where entry j of all the rows is stored together.
template <matrix MATRIX>
__global__ void ell(float *y, const int *cols, const float *values, const float *x, int rows,
                    int width) {
    float sum = 0;
    for (int j = 0; j < width; j++)
        sum += values[j * rows + thread_x()] * x[cols[j * rows + thread_x()]];
    y[thread_x()] = sum;
}

// A thread owns one entry in COO, and adds its product atomically.
template <matrix MATRIX>
__global__ void coo(float *y, const int *rows, const int *cols, const float *values,
                    const float *x) {
    const int i = thread_x();
    atomicAdd(&y[rows[i]], values[i] * x[cols[i]]);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int rows = sized(1 << 20, 512), entries = rows * WIDTH, period = sized(1024, 64);
    const input<float> values(entries, random_real), x(rows, random_real);
    input<int> starts(rows + 1, [](int row) { return row * WIDTH; }), cols(entries);
    output out(rows * sizeof(float));

    const auto expect_csr = [&] {
        out.expect<float>(rows, 1e-5, [&](int row) {
            double sum = 0;
            for (int i = starts[row]; i < starts[row + 1]; i++)
                sum += values[i] * x[cols[i]];
            return sum;
        });
    };
    const auto run_csr = [&](auto kernel, int group) {
        expect_csr();
        run(kernel, cover(rows * group, 256), out, starts, cols, values, x);
    };
    const auto run_ell = [&](auto kernel) {
        out.expect<float>(rows, 1e-5, [&](int row) {
            double sum = 0;
            for (int i = row; i < entries; i += rows)
                sum += values[i] * x[cols[i]];
            return sum;
        });
        run(kernel, cover(rows, 256), out, cols, values, x, rows, WIDTH);
    };

    const auto in_band = [&](int row, int j) { return (row + 3 * j) & (rows - 1); };
    cols.fill([&](int i) { return in_band(i & (rows - 1), i / rows); });
    run_ell(ell<BANDED>);
    cols.fill([&](int i) { return in_band(i / WIDTH, i % WIDTH); });
    run_csr(csr<BANDED, 1>, 1);
    run_csr(csr<BANDED, 4>, 4);
    run_csr(csr<BANDED, 32>, 32);
    const input<int> row_of(entries, [](int i) { return i / WIDTH; });
    run(coo<BANDED>, cover(entries, 256), out, row_of, cols, values, x);

    cols.fill([&](int) { return random_bits() & (rows - 1); });
    run_ell(ell<RANDOM>);
    run_csr(csr<RANDOM, 1>, 1);
    run_csr(csr<RANDOM, 16>, 16);

    // One row in each period has half of the period's entries.
    starts.fill(
        [&](int row) { return (row + (row + period - 1) / period * period) * (WIDTH / 2); });
    run_csr(csr<UNEVEN, 1>, 1);
    run_csr(csr<UNEVEN, 8>, 8);
    run_csr(csr<UNEVEN, 32>, 32);
}
