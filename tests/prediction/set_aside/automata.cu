// Steps of cellular automata on a square torus, whose side is a multiple of 32.
#include "../program.cuh"

template <class T> __host__ __device__ T cell(const T *in, int side, int y, int x) {
    return in[(y + side) % side * side + (x + side) % side];
}

// Returns the next state of a cell in Conway's Life.
template <class T> __host__ __device__ bool lives(const T *in, int side, int y, int x) {
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += cell(in, side, y + dy, x + dx);
    return sum == 3 || (sum == 4 && in[y * side + x]);
}

// Returns a spin after a Metropolis step of the Ising model on the even squares of a chessboard.
__host__ __device__ inline int next_spin(const uint8_t *in, const float *noise, int side, int y,
                                         int x) {
    const int spin = in[y * side + x];
    if ((x + y) % 2)
        return spin;
    const int up = cell(in, side, y - 1, x) + cell(in, side, y + 1, x) + cell(in, side, y, x - 1) +
                   cell(in, side, y, x + 1);
    const float cost = 2 * (2 * spin - 1) * (2 * up - 4);
    return noise[(y * side + x) / 2] < expf(-0.44f * cost) ? 1 - spin : spin;
}

// A thread owns one cell.
template <class T> __global__ void life(T *out, const T *in, int side) {
    out[thread_y() * side + thread_x()] = lives(in, side, thread_y(), thread_x());
}

// A thread owns one cell, but neighbouring threads run down a column.
__global__ void life_by_column(int *out, const int *in, int side) {
    out[thread_x() * side + thread_y()] = lives(in, side, thread_x(), thread_y());
}

// A block owns 32 x 16 cells, and stages them with their border in shared memory.
__global__ void life_tiled(uint8_t *out, const uint8_t *in, int side) {
    __shared__ uint8_t tile[18][34];
    const int top = 16 * blockIdx.y - 1, left = 32 * blockIdx.x - 1;
    for (int i = 32 * threadIdx.y + threadIdx.x; i < 18 * 34; i += 512)
        tile[i / 34][i % 34] = cell(in, side, top + i / 34, left + i % 34);
    __syncthreads(); // Below, a thread reads cells that others loaded.
    int sum = 0;
    for (int j = 0; j < 9; j++)
        sum += tile[threadIdx.y + j / 3][threadIdx.x + j % 3];
    out[thread_y() * side + thread_x()] =
        sum == 3 || (sum == 4 && tile[threadIdx.y + 1][threadIdx.x + 1]);
}

// A thread owns a word of 32 cells, and counts all their neighbours with bitwise adders.
__global__ void life_packed(unsigned *out, const unsigned *in, int side) {
    const int words = side / 32, x = thread_x() % words, y = thread_x() / words;
    unsigned ones = 0, twos = 0, fours = 0;
    for (int dy = -1; dy <= 1; dy++) {
        const unsigned *row = in + (y + dy + side) % side * words;
        const unsigned near[] = {row[x] << 1 | row[(x + words - 1) % words] >> 31, dy ? row[x] : 0,
                                 row[x] >> 1 | row[(x + 1) % words] << 31};
        for (const unsigned bits : near) {
            fours |= twos & ones & bits;
            twos ^= ones & bits;
            ones ^= bits;
        }
    }
    out[thread_x()] = twos & ~fours & (ones | in[thread_x()]);
}

// A thread owns one spin.
__global__ void ising(uint8_t *out, const uint8_t *in, const float *noise, int side) {
    out[thread_y() * side + thread_x()] = next_spin(in, noise, side, thread_y(), thread_x());
}

// A block owns a ring of 256 cells, and takes it through many steps of an elementary rule.
__global__ void elementary(uint8_t *out, const uint8_t *in, int rule, int steps) {
    __shared__ uint8_t ring[2][256];
    const int x = threadIdx.x;
    ring[0][x] = in[thread_x()];
    for (int step = 0; step < steps; step++) {
        __syncthreads(); // Below, a thread reads what its neighbours wrote in the last step.
        const uint8_t *now = ring[step % 2];
        ring[1 - step % 2][x] =
            rule >> (4 * now[(x + 255) % 256] + 2 * now[x] + now[(x + 1) % 256]) & 1;
    }
    out[thread_x()] = ring[steps % 2][x];
}

// A thread owns one cell, and counts it atomically in its row's population if it is alive.
__global__ void census(int *out, const uint8_t *in, int side) {
    if (in[thread_x()])
        atomicAdd(&out[thread_x() / side], 1);
}

static int elementary_cell(const uint8_t *ring, int x, int rule, int steps) {
    if (steps == 0)
        return ring[x & 255];
    int pattern = 0;
    for (int dx = -1; dx <= 1; dx++)
        pattern = 2 * pattern + elementary_cell(ring, x + dx, rule, steps - 1);
    return rule >> pattern & 1;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int side = sized(6144, 32), n = side * side;
    const int packed_side = sized(24576, 32), words = packed_side / 32 * packed_side;
    const input<unsigned> packed(words, [](int) { return random_bits(); });
    const input<uint8_t> bytes(n, [&](int i) { return packed[i / 32] >> i % 32 & 1; });
    const input<int> ints(n, [&](int i) { return bytes[i]; });
    const input<float> noise(n / 2, random_real);
    output out(n * sizeof(int));
    const auto next = [&](int i) { return lives(bytes.host.data(), side, i / side, i % side); };
    const dim3 board(side, side);

    out.expect<int>(n, 0, next);
    run(life<int>, cover(board, dim3(16, 16)), out, ints, side);
    run(life_by_column, cover(board, dim3(16, 16)), out, ints, side);
    out.expect<uint8_t>(n, 0, next);
    run(life<uint8_t>, cover(board, dim3(32, 8)), out, bytes, side);
    run(life_tiled, cover(board, dim3(32, 16)), out, bytes, side);
    out.expect<unsigned>(words, 0, [&](int i) {
        unsigned word = 0;
        for (int bit = 0; bit < 32; bit++)
            word |= (unsigned)next(32 * i + bit) << bit;
        return word;
    });
    run(life_packed, cover(words, sized(256, 32)), out, packed, packed_side);
    out.expect<uint8_t>(n, 0, [&](int i) {
        return next_spin(bytes.host.data(), noise.host.data(), side, i / side, i % side);
    });
    run(ising, cover(board, dim3(32, 4)), out, bytes, noise, side);
    const int steps = sized(200, 4);
    out.expect<uint8_t>(n / 4, 0, [&](int i) {
        return elementary_cell(&bytes[i / 256 * 256], i % 256, 110, steps);
    });
    run(elementary, cover(n / 4, 256), out, bytes, 110, steps);
    out.expect<int>(side, 0, [&](int y) {
        int sum = 0;
        for (int x = 0; x < side; x++)
            sum += bytes[y * side + x];
        return sum;
    });
    run(census, cover(n, 256), out, bytes, side);
}
