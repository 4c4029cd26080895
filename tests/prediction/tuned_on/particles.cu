// Steps of particle and lattice simulations. A lattice is square and wraps round at its edges.
#include "../program.cuh"

constexpr int FIELDS = 6; // a particle is a position and a velocity
constexpr int SPEEDS = 9; // of a lattice Boltzmann cell, in the D2Q9 model

// Returns where value `field` of an item is, in an array of structs or in a struct of arrays.
template <bool IS_PLANAR>
__host__ __device__ int place(int item, int field, int items, int fields) {
    return IS_PLANAR ? field * items + item : item * fields + field;
}

// Moves a particle through a magnetic field along z, and bounces it off the walls of a unit box.
__host__ __device__ inline void advance(float (&p)[FIELDS], int steps) {
    for (int step = 0; step < steps; step++) {
        p[3] += 0.125f * p[4];
        p[4] -= 0.125f * p[3];
        for (int axis = 0; axis < 3; axis++) {
            p[axis] += 0.0625f * p[3 + axis];
            if (p[axis] < 0 || p[axis] > 1)
                p[3 + axis] = -p[3 + axis];
        }
    }
}

// Pulls a cell's populations from its neighbours, and relaxes them towards equilibrium.
template <bool IS_PLANAR>
__host__ __device__ void collide(float (&f)[SPEEDS], const float *in, int side, int x, int y) {
    float density = 0, u = 0, v = 0;
    for (int q = 0; q < SPEEDS; q++) {
        const int dx = q % 3 - 1, dy = q / 3 - 1;
        const int from = (y - dy + side) % side * side + (x - dx + side) % side;
        f[q] = in[place<IS_PLANAR>(from, q, side * side, SPEEDS)];
        density += f[q];
        u += dx * f[q];
        v += dy * f[q];
    }
    u /= density;
    v /= density;
    for (int q = 0; q < SPEEDS; q++) {
        const float along = 3 * ((q % 3 - 1) * u + (q / 3 - 1) * v);
        const float weight = (q % 3 == 1 ? 4 : 1) * (q / 3 == 1 ? 4 : 1) / 36.0f;
        f[q] +=
            0.6f *
            (weight * density * (1 + along + along * along / 2 - 1.5f * (u * u + v * v)) - f[q]);
    }
}

// Returns a spin after one Metropolis step, in which only the black squares of a chessboard move.
__host__ __device__ inline int next_spin(const int8_t *spins, const float *noise, int side, int x,
                                         int y) {
    const int own = spins[y * side + x];
    if ((x + y) % 2 == 1)
        return own;
    const int around = spins[y * side + (x + 1) % side] + spins[y * side + (x + side - 1) % side] +
                       spins[(y + 1) % side * side + x] + spins[(y + side - 1) % side * side + x];
    return noise[(y * side + x) / 2] < expf(-0.88f * own * around) ? -own : own;
}

// A thread moves one particle.
template <bool IS_PLANAR> __global__ void push(float *out, const float *in, int n, int steps) {
    float p[FIELDS];
    for (int j = 0; j < FIELDS; j++)
        p[j] = in[place<IS_PLANAR>(thread_x(), j, n, FIELDS)];
    advance(p, steps);
    for (int j = 0; j < FIELDS; j++)
        out[place<IS_PLANAR>(thread_x(), j, n, FIELDS)] = p[j];
}

// Shares a particle's charge between the four nearest nodes of a mesh.
__device__ void spread(float *mesh, int side, float2 at) {
    const float x = at.x * (side - 1), y = at.y * (side - 1);
    const int left = x, top = y;
    for (int j = 0; j < 4; j++)
        atomicAdd(&mesh[(top + j / 2) * side + left + j % 2],
                  (j % 2 ? x - left : 1 - (x - left)) * (j / 2 ? y - top : 1 - (y - top)));
}

// A thread deposits one particle on the mesh in global memory.
__global__ void deposit(float *out, const float2 *positions, int side) {
    spread(out, side, positions[thread_x()]);
}

// A block deposits its particles on a mesh of its own, which it then adds to the result.
__global__ void deposit_private(float *out, const float2 *positions, int side, int n) {
    extern __shared__ float mesh[];
    for (int i = threadIdx.x; i < side * side; i += blockDim.x)
        mesh[i] = 0;
    __syncthreads(); // below, a thread adds to nodes that others cleared
    for (int i = thread_x(); i < n; i += grid_threads())
        spread(mesh, side, positions[i]);
    __syncthreads(); // below, a thread reads nodes that others added to
    for (int i = threadIdx.x; i < side * side; i += blockDim.x)
        atomicAdd(&out[i], mesh[i]);
}

// A thread updates one cell of the fluid.
template <bool IS_PLANAR> __global__ void boltzmann(float *out, const float *in, int side) {
    float f[SPEEDS];
    collide<IS_PLANAR>(f, in, side, thread_x(), thread_y());
    for (int q = 0; q < SPEEDS; q++)
        out[place<IS_PLANAR>(thread_y() * side + thread_x(), q, side * side, SPEEDS)] = f[q];
}

// A thread updates one spin of the Ising model.
__global__ void ising(int8_t *out, const int8_t *spins, const float *noise, int side) {
    out[thread_y() * side + thread_x()] = next_spin(spins, noise, side, thread_x(), thread_y());
}

// A thread updates two neighbouring spins, one of each colour, and stores them together.
__global__ void ising_pairs(char2 *out, const int8_t *spins, const float *noise, int side) {
    const int x = 2 * thread_x(), y = thread_y(), is_odd = y % 2;
    const int moved = next_spin(spins, noise, side, x + is_odd, y),
              kept = spins[y * side + x + 1 - is_odd];
    out[(y * side + x) / 2] = is_odd ? make_char2(kept, moved) : make_char2(moved, kept);
}

template <bool IS_PLANAR>
void run_push(output &out, const input<float> &in, int n, int steps, int threads) {
    out.expect<float>(n * FIELDS, 1e-4, [&](int i) {
        const int item = IS_PLANAR ? i % n : i / FIELDS;
        float p[FIELDS];
        for (int j = 0; j < FIELDS; j++)
            p[j] = in[place<IS_PLANAR>(item, j, n, FIELDS)];
        advance(p, steps);
        return p[IS_PLANAR ? i / n : i % FIELDS];
    });
    run(push<IS_PLANAR>, cover(n, threads), out, in, n, steps);
}

template <bool IS_PLANAR>
void run_boltzmann(output &out, const input<float> &in, int side, dim3 block) {
    const int cells = side * side;
    out.expect<float>(cells * SPEEDS, 1e-4, [&](int i) {
        const int cell = IS_PLANAR ? i % cells : i / SPEEDS;
        float f[SPEEDS];
        collide<IS_PLANAR>(f, &in[0], side, cell % side, cell / side);
        return f[IS_PLANAR ? i / cells : i % SPEEDS];
    });
    run(boltzmann<IS_PLANAR>, cover(dim3(side, side), block), out, in, side);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int side = sized(2048, 32), n = side * side * SPEEDS / FIELDS, board = sized(6144, 64);
    const input<float> in(n * FIELDS, [](int) { return 0.999f * random_real(); });
    const input<int8_t> spins(board * board, [](int) { return random_bits() >> 31 ? 1 : -1; });
    output out(in.size_bytes);

    run_push<false>(out, in, n, 1, 256);
    run_push<true>(out, in, n, 1, 256);
    run_push<true>(out, in, n, sized(200, 5), 128);
    int nodes = sized(1024, 16);
    out.expect<float>(nodes * nodes, 1e-4, [&](int node) {
        double total = 0;
        for (int i = 0; i < n; i++)
            total += fmax(0, 1 - fabs(in[2 * i] * (nodes - 1.0) - node % nodes)) *
                     fmax(0, 1 - fabs(in[2 * i + 1] * (nodes - 1.0) - node / nodes));
        return total;
    });
    run(deposit, cover(n, 256), out, in, nodes);
    nodes = sized(64, 16);
    run(deposit, cover(n, 512), out, in, nodes);
    run(deposit_private, {dim3(sized(264, 2)), dim3(512), nodes * nodes * sizeof(float)}, out, in,
        nodes, n);
    run_boltzmann<false>(out, in, side, dim3(16, 16));
    run_boltzmann<true>(out, in, side, dim3(sized(128, 32), 1));
    out.expect<int8_t>(board * board, 0, [&](int i) {
        return next_spin(&spins[0], &in[0], board, i % board, i / board);
    });
    run(ising, cover(dim3(board, board), dim3(16, 16)), out, spins, in, board);
    run(ising_pairs, cover(dim3(board / 2, board), dim3(32, 8)), out, spins, in, board);
}
