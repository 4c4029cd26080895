// cp.async fills a ring of STAGES padded tiles, CHUNKS x 8 deep, and a warp owns 64 x 32 of c.
// variant: HIGH=128 WIDE=128 CHUNKS=4 STAGES=4
// variant: HIGH=256 WIDE=128 CHUNKS=8 STAGES=3
// variant: HIGH=64 WIDE=64 CHUNKS=4 STAGES=2
// Needs sm_80.
#include <cuda_fp16.h>

#ifndef HIGH
#define HIGH 128
#endif
#ifndef WIDE
#define WIDE 128
#endif
#ifndef CHUNKS
#define CHUNKS 4
#endif
#ifndef STAGES
#define STAGES 4
#endif

constexpr int THREADS = HIGH / 64 * WIDE, DEPTH = 8 * CHUNKS;
using stage = uint4[HIGH + WIDE][CHUNKS + 1]; // the rows of a, and then those of b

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

// Starts to copy a chunk from global to shared memory. Unless `is_inside`, it reads nothing and
// writes zeros. sm_75 has no cp.async, so there the copy is over when this returns.
__device__ inline void start_copy(uint4 *to, const __half *from, bool is_inside) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(is_inside ? 16 : 0)
                 : "memory");
#else
    *to = is_inside ? *(const uint4 *)from : make_uint4(0, 0, 0, 0);
#endif
}

// Starts to copy ROWS rows of a matrix, from the corner (top, first).
template <int ROWS>
__device__ void copy_rows(uint4 (*to)[CHUNKS + 1], const __half *matrix, int top, int first,
                          int rows, int k) {
#pragma unroll
    for (int e = 0; e < ROWS * CHUNKS / THREADS; e++) {
        const int i = e * THREADS + threadIdx.x, row = top + i / CHUNKS,
                  col = first + i % CHUNKS * 8;
        const bool is_inside = row < rows && col < k;
        start_copy(&to[i / CHUNKS][i % CHUNKS], is_inside ? matrix + (size_t)row * k + col : matrix,
                   is_inside);
    }
}

__global__ void __launch_bounds__(THREADS)
    hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    extern __shared__ stage ring[];
    const int top = blockIdx.y * HIGH, left = blockIdx.x * WIDE, lane = threadIdx.x % 32;
    const int y = threadIdx.x / WIDE * 64, x = threadIdx.x % WIDE / 32 * 32;
    const auto fetch = [&](int phase) {
        if (phase * DEPTH < k) {
            copy_rows<HIGH>(ring[phase % STAGES], a, top, phase * DEPTH, m, k);
            copy_rows<WIDE>(ring[phase % STAGES] + HIGH, b, left, phase * DEPTH, n, k);
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
    };
    float sums[4][4][4] = {};
    for (int phase = 0; phase < STAGES - 1; phase++)
        fetch(phase);
    for (int phase = 0; phase * DEPTH < k; phase++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        __syncthreads(); // this stage is full, and everyone has finished with the one before
        fetch(phase + STAGES - 1);
        const stage &tile = ring[phase % STAGES];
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
    cudaFuncSetAttribute(hgemm_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         STAGES * sizeof(stage));
    hgemm_kernel<<<dim3((n - 1) / WIDE + 1, (m - 1) / HIGH + 1), THREADS, STAGES * sizeof(stage)>>>(
        c, a, b, m, n, k);
}
