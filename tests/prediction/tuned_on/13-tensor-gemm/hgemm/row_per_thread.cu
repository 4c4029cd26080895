// Each thread copies whole rows of the swizzled tiles, and a warp owns a quarter of the block.
// variant: SIDE=128
// variant: SIDE=64

#ifndef SIDE
#define SIDE 128
#endif

#include <cuda_fp16.h>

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

// Waits for all the copies that this thread has started.
__device__ inline void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

constexpr int SQUARES = SIDE / 32; // A warp has this many squares of 16 along each side.

__global__ void hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    __shared__ uint4 a_tile[SIDE][8], b_tile[SIDE][8];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    const int t = threadIdx.x, lane = t % 32;
    const int y = t / 64 * (SIDE / 2), x = t / 32 % 2 * (SIDE / 2);
    float sums[SQUARES][2 * SQUARES][4] = {};
    for (int first = 0; first < k; first += 64) {
        if (t < SIDE)
            for (int j = 0; j < 8; j++) {
                const int col = first + 8 * j;
                const bool in_a = top + t < m && col < k, in_b = left + t < n && col < k;
                start_copy(&a_tile[t][j ^ (t % 8)], in_a ? a + (size_t)(top + t) * k + col : a,
                           in_a);
                start_copy(&b_tile[t][j ^ (t % 8)], in_b ? b + (size_t)(left + t) * k + col : b,
                           in_b);
            }
        await_copies();
        __syncthreads(); // A warp reads rows that other warps copied.
#pragma unroll
        for (int chunk = 0; chunk < 8; chunk += 2) {
            unsigned a_parts[SQUARES][4];
#pragma unroll
            for (int i = 0; i < SQUARES; i++)
                load_matrices(a_parts[i],
                              &a_tile[y + 16 * i + lane % 16][(chunk + lane / 16) ^ (lane % 8)]);
#pragma unroll
            for (int j = 0; j < SQUARES; j++) {
                unsigned words[4];
                load_matrices(words, &b_tile[x + 16 * j + lane / 16 * 8 + lane % 8]
                                            [(chunk + lane / 8 % 2) ^ (lane % 8)]);
                const unsigned upper[2] = {words[0], words[1]}, lower[2] = {words[2], words[3]};
#pragma unroll
                for (int i = 0; i < SQUARES; i++) {
                    mma(sums[i][2 * j], a_parts[i], upper);
                    mma(sums[i][2 * j + 1], a_parts[i], lower);
                }
            }
        }
        __syncthreads(); // The next phase overwrites the tiles.
    }
#pragma unroll
    for (int i = 0; i < SQUARES; i++) {
#pragma unroll
        for (int j = 0; j < 2 * SQUARES; j++) {
            const int row = top + y + 16 * i + lane / 4, col = left + x + 8 * j + lane % 4 * 2;
            if (row < m && col < n)
                *(float2 *)&c[(size_t)row * n + col] = make_float2(sums[i][j][0], sums[i][j][1]);
            if (row + 8 < m && col < n)
                *(float2 *)&c[(size_t)(row + 8) * n + col] =
                    make_float2(sums[i][j][2], sums[i][j][3]);
        }
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    hgemm_kernel<<<dim3((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE), 128>>>(c, a, b, m, n, k);
}
