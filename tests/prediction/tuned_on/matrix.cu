// Batches of small matrices, steps of solvers on a large one, and edit distances.
#include "../program.cuh"

constexpr int LETTERS = 127; // in each string of a pair

// A thread multiplies one pair of 4 x 4 matrices in registers.
__global__ void products_4(float *out, const float *a, const float *b) {
    const int base = 16 * thread_x();
    float left[16], right[16];
    for (int i = 0; i < 16; i++) {
        left[i] = a[base + i];
        right[i] = b[base + i];
    }
    for (int i = 0; i < 16; i++) {
        float sum = 0;
        for (int j = 0; j < 4; j++)
            sum += left[i / 4 * 4 + j] * right[4 * j + i % 4];
        out[base + i] = sum;
    }
}

// A thread makes one element of a batch of products, from global memory.
__global__ void products_direct(float *out, const float *a, const float *b, int side) {
    const int i = thread_x(), col = i % side, base = i / (side * side) * side * side;
    float sum = 0;
    for (int j = 0; j < side; j++)
        sum += a[i - col + j] * b[base + j * side + col];
    out[i] = sum;
}

// A block of 128 multiplies one pair of 32 x 32 in shared memory, with 8 rows for each warp.
__global__ void products_shared(float *out, const float *a, const float *b) {
    __shared__ float left[1024], right[1024];
    const int base = 1024 * blockIdx.x, col = threadIdx.x % 32, top = threadIdx.x / 32 * 8;
    for (int i = threadIdx.x; i < 1024; i += 128) {
        left[i] = a[base + i];
        right[i] = b[base + i];
    }
    __syncthreads(); // below, a thread reads cells that others filled
    float sums[8] = {};
    for (int j = 0; j < 32; j++)
        for (int r = 0; r < 8; r++)
            sums[r] += left[32 * (top + r) + j] * right[32 * j + col];
    for (int r = 0; r < 8; r++)
        out[base + 32 * (top + r) + col] = sums[r];
}

// A thread adds up one whole column.
__global__ void column_sums(float *out, const float *a, int n) {
    float sum = 0;
    for (int row = 0; row < n; row++)
        sum += a[row * n + thread_x()];
    out[thread_x()] = sum;
}

// A thread adds up 32 rows of one column, and adds that to the total atomically.
__global__ void column_sums_split(float *out, const float *a, int n) {
    float sum = 0;
    for (int j = 0; j < 32; j++)
        sum += a[(32 * thread_y() + j) * n + thread_x()];
    atomicAdd(&out[thread_x()], sum);
}

// A thread updates one element below and to the right of the pivot, in a step of LU.
__global__ void eliminate(float *out, const float *a, int n, int pivot) {
    const int row = pivot + 1 + thread_y(), col = pivot + 1 + thread_x();
    if (row < n && col < n)
        out[row * n + col] =
            a[row * n + col] - a[row * n + pivot] / a[pivot * n + pivot] * a[pivot * n + col];
}

// A block of 128 makes one unknown of a Jacobi step.
__global__ void jacobi(float *out, const float *a, const float *b, const float *x, int n) {
    const int row = blockIdx.x;
    float sum = 0;
    for (int col = threadIdx.x; col < n; col += 128)
        if (col != row)
            sum += a[row * n + col] * x[col];
    sum = reduce<128>(sum);
    if (threadIdx.x == 0)
        out[row] = (b[row] - sum) / a[row * n + row];
}

// A warp solves one lower triangular system of 32 unknowns, with a row for each lane.
__global__ void solve_lower(float *out, const float *a, const float *b) {
    const int lane = threadIdx.x % 32;
    const float *row = a + 32 * thread_x();
    float x = b[thread_x()];
    for (int j = 0; j < 32; j++) {
        if (lane == j)
            x /= row[j];
        const float known = __shfl_sync(ALL_LANES, x, j);
        if (lane > j)
            x -= row[j] * known;
    }
    out[thread_x()] = x;
}

__host__ __device__ inline int edit_distance(const char *s, const char *t) {
    int row[LETTERS + 1];
    for (int j = 0; j <= LETTERS; j++)
        row[j] = j;
    for (int i = 1; i <= LETTERS; i++) {
        int corner = row[0];
        row[0] = i;
        for (int j = 1; j <= LETTERS; j++) {
            const int above = row[j];
            row[j] = min(min(above, row[j - 1]) + 1, corner + (s[i - 1] != t[j - 1]));
            corner = above;
        }
    }
    return row[LETTERS];
}

// A thread finds the edit distance of one pair, a row at a time.
__global__ void edit_rows(int *out, const char *text) {
    const char *s = text + 2 * LETTERS * thread_x();
    out[thread_x()] = edit_distance(s, s + LETTERS);
}

// A block finds the edit distance of one pair along the diagonals, with a row for each thread.
__global__ void edit_wavefront(int *out, const char *text) {
    __shared__ int diagonals[3][LETTERS + 1];
    const char *s = text + 2 * LETTERS * blockIdx.x, *t = s + LETTERS;
    const int i = threadIdx.x;
    for (int d = 0; d <= 2 * LETTERS; d++) {
        const int j = d - i, *last = diagonals[(d + 2) % 3], *before = diagonals[(d + 1) % 3];
        if (j >= 0 && j <= LETTERS)
            diagonals[d % 3][i] = i == 0 || j == 0 ? d
                                                   : min(min(last[i], last[i - 1]) + 1,
                                                         before[i - 1] + (s[i - 1] != t[j - 1]));
        __syncthreads(); // the next diagonal reads this one
    }
    if (i == LETTERS)
        out[blockIdx.x] = diagonals[2 * LETTERS % 3][i];
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(4096, 64), cells = n * n, pivot = n / 8, pairs = sized(16384, 32);
    // Large diagonals, of the whole and of each 32 x 32, keep the solvers stable.
    const input<float> a(
        cells,
        [&](int i) { return random_real() + (i / n == i % n || i / 32 % 32 == i % 32 ? 32 : 0); }),
        b(cells, random_real), x(n, random_real);
    const input<char> text(2 * LETTERS * pairs, [](int) { return "ACGT"[random_bits() % 4]; });
    output out(cells * sizeof(float));
    const auto expect_products = [&](int side) {
        out.expect<float>(cells, 1e-5, [&, side](int i) {
            double sum = 0;
            for (int j = 0; j < side; j++)
                sum += a[i - i % side + j] * b[i - i % (side * side) + j * side + i % side];
            return sum;
        });
    };

    expect_products(4);
    run(products_4, cover(cells / 16, 128), out, a, b);
    expect_products(16);
    run(products_direct, cover(cells, 256), out, a, b, 16);
    expect_products(32);
    run(products_shared, cover(cells / 8, 128), out, a, b);
    out.expect<float>(n, 1e-5, [&](int col) {
        double sum = 0;
        for (int row = 0; row < n; row++)
            sum += a[row * n + col];
        return sum;
    });
    run(column_sums, cover(n, 64), out, a, n);
    run(column_sums_split, cover(dim3(n, n / 32), dim3(64, 2)), out, a, n);
    out.expect<float>(cells, 1e-5, [&](int i) {
        const int row = i / n, col = i % n;
        return row > pivot && col > pivot
                   ? a[i] - a[row * n + pivot] / a[pivot * n + pivot] * a[pivot * n + col]
                   : 0;
    });
    run(eliminate, cover(dim3(n - pivot - 1, n - pivot - 1), dim3(16, 16)), out, a, n, pivot);
    out.expect<float>(n, 1e-5, [&](int row) {
        double rest = b[row];
        for (int col = 0; col < n; col++)
            rest -= col == row ? 0 : a[row * n + col] * x[col];
        return rest / a[row * n + row];
    });
    run(jacobi, cover(128 * n, 128), out, a, b, x, n);
    out.expect<float>(cells / 32, 1e-5, [&](int i) {
        double known[32];
        for (int r = 0; r <= i % 32; r++) {
            const int row = i / 32 * 32 + r;
            known[r] = b[row];
            for (int j = 0; j < r; j++)
                known[r] -= a[32 * row + j] * known[j];
            known[r] /= a[32 * row + r];
        }
        return known[i % 32];
    });
    run(solve_lower, cover(cells / 32, 128), out, a, b);
    out.expect<int>(pairs, 0, [&](int i) {
        return edit_distance(&text[2 * LETTERS * i], &text[(2 * i + 1) * LETTERS]);
    });
    run(edit_rows, cover(pairs, sized(64, 32)), out, text);
    run(edit_wavefront, cover(pairs * (LETTERS + 1), LETTERS + 1), out, text);
}
