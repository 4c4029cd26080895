// Ordinary loads fetch a phase ahead into registers, for one tile with PAD spare chunks. A warp
// owns 64 x 32 of c.
// variant: CHUNKS=4 PAD=1
// variant: CHUNKS=2 PAD=0
#include <cuda_fp16.h>

#ifndef CHUNKS
#define CHUNKS 4
#endif
#ifndef PAD
#define PAD 1
#endif

constexpr int HIGH = 128, WIDE = 128, THREADS = 256, DEPTH = 8 * CHUNKS,
              LOADS = HIGH * CHUNKS / THREADS;

// sums (16 x 8) += a (16 x 16) * transpose(b (8 x 16)), each dealt out over the warp's lanes.
__device__ inline void mma(float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else // sm_75 takes the same registers, half of the depth at a time.
#pragma unroll
    for (int i = 0; i < 2; i++)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
                     " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
#endif
}

__device__ inline unsigned shared_address(const void *pointer) {
    return (unsigned)__cvta_generic_to_shared(pointer);
}

// Loads four matrices of 8 rows x 1 chunk from shared memory. Lanes 8i to 8i + 7 give the addresses
// of the rows of matrix i. Lane 4 * g + t receives word t of row g of matrix i, in to[i].
__device__ inline void load_matrices(unsigned (&to)[4], const uint4 *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row))
                 : "memory");
}

__device__ uint4 chunk_at(const __half *matrix, int row, int col, int rows, int k) {
    return row < rows && col < k ? *(const uint4 *)&matrix[(size_t)row * k + col]
                                 : make_uint4(0, 0, 0, 0);
}

__global__ void __launch_bounds__(THREADS)
    hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    __shared__ uint4 tile[HIGH + WIDE][CHUNKS + PAD]; // the rows of a, and then those of b
    const int top = blockIdx.y * HIGH, left = blockIdx.x * WIDE, lane = threadIdx.x % 32;
    const int y = threadIdx.x / WIDE * 64, x = threadIdx.x % WIDE / 32 * 32;
    const int own_row = threadIdx.x / CHUNKS * LOADS, own_chunk = threadIdx.x % CHUNKS;
    uint4 next_a[LOADS], next_b[LOADS];
    const auto fetch = [&](int first) {
        for (int e = 0; e < LOADS; e++) {
            next_a[e] = chunk_at(a, top + own_row + e, first + 8 * own_chunk, m, k);
            next_b[e] = chunk_at(b, left + own_row + e, first + 8 * own_chunk, n, k);
        }
    };
    float sums[4][4][4] = {};
    fetch(0);
    for (int first = 0; first < k; first += DEPTH) {
        for (int e = 0; e < LOADS; e++) {
            tile[own_row + e][own_chunk] = next_a[e];
            tile[HIGH + own_row + e][own_chunk] = next_b[e];
        }
        __syncthreads(); // below, a warp reads chunks that others filled
        fetch(first + DEPTH);
#pragma unroll
        for (int chunk = 0; chunk < CHUNKS; chunk += 2) {
            unsigned a_parts[4][4];
#pragma unroll
            for (int i = 0; i < 4; i++)
                load_matrices(a_parts[i], &tile[y + 16 * i + lane % 16][chunk + lane / 16]);
#pragma unroll
            for (int j = 0; j < 2; j++) {
                unsigned b_parts[4];
                load_matrices(
                    b_parts,
                    &tile[HIGH + x + 16 * j + lane / 16 * 8 + lane % 8][chunk + lane / 8 % 2]);
#pragma unroll
                for (int i = 0; i < 4; i++) {
                    mma(sums[i][2 * j], a_parts[i], {b_parts[0], b_parts[1]});
                    mma(sums[i][2 * j + 1], a_parts[i], {b_parts[2], b_parts[3]});
                }
            }
        }
        __syncthreads(); // the next copy overwrites chunks that others may be reading
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) {
            const int row = top + y + 8 * i + lane / 4, col = left + x + 8 * j + lane % 4 * 2;
            if (row < m && col < n)
                *(float2 *)&c[(size_t)row * n + col] =
                    make_float2(sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]);
        }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    hgemm_kernel<<<dim3((n - 1) / WIDE + 1, (m - 1) / HIGH + 1), THREADS>>>(c, a, b, m, n, k);
}
