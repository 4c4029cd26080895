// One stage feeds four warps through ldmatrix, with or without the swizzle.
// variant: PATCH=64 SWIZZLE=1
// variant: PATCH=16 SWIZZLE=1
// variant: PATCH=32 SWIZZLE=0

#include <cuda_fp16.h>

#ifndef PATCH
#define PATCH 64
#endif
#ifndef SWIZZLE
#define SWIZZLE 1
#endif

constexpr int SIDE = 2 * PATCH, SQUARES = PATCH / 16;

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

__device__ inline int place(int row, int chunk) {
    return SWIZZLE ? chunk ^ (row % 8) : chunk;
}

// Starts to copy SIDE rows of 64 halves, with zeros outside the matrix.
__device__ inline void fill(uint4 (*tile)[8], const __half *matrix, int top, int first, int rows,
                            int k) {
    const int chunk = threadIdx.x % 8, col = first + 8 * chunk;
    for (int row = threadIdx.x / 8; row < SIDE; row += 16) {
        const bool is_inside = top + row < rows && col < k;
        start_copy(&tile[row][place(row, chunk)],
                   is_inside ? &matrix[(size_t)(top + row) * k + col] : matrix, is_inside);
    }
}

// A block owns SIDE x SIDE elements of c, and a warp owns a quarter of them.
__global__ void hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    __shared__ uint4 a_tile[SIDE][8], b_tile[SIDE][8];
    const int lane = threadIdx.x % 32, y = threadIdx.x / 64 * PATCH,
              x = threadIdx.x / 32 % 2 * PATCH;
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    float sums[SQUARES][2 * SQUARES][4] = {};
    for (int first = 0; first < k; first += 64) {
        fill(a_tile, a, top, first, m, k);
        fill(b_tile, b, left, first, n, k);
        await_copies();
        __syncthreads(); // Everybody's copies must arrive before the tiles are read.
#pragma unroll
        for (int chunk = 0; chunk < 8; chunk += 2) {
            unsigned a_parts[SQUARES][4], b_parts[SQUARES][4];
#pragma unroll
            for (int i = 0; i < SQUARES; i++) {
                const int a_row = y + 16 * i + lane % 16,
                          b_row = x + 16 * i + lane / 16 * 8 + lane % 8;
                load_matrices(a_parts[i], &a_tile[a_row][place(a_row, chunk + lane / 16)]);
                load_matrices(b_parts[i], &b_tile[b_row][place(b_row, chunk + lane / 8 % 2)]);
            }
#pragma unroll
            for (int j = 0; j < 2 * SQUARES; j++) {
                const unsigned pair[2] = {b_parts[j / 2][j % 2 * 2], b_parts[j / 2][j % 2 * 2 + 1]};
#pragma unroll
                for (int i = 0; i < SQUARES; i++)
                    mma(sums[i][j], a_parts[i], pair);
            }
        }
        __syncthreads(); // The tiles must be read before they are refilled.
    }
#pragma unroll
    for (int i = 0; i < 2 * SQUARES; i++) {
#pragma unroll
        for (int j = 0; j < 2 * SQUARES; j++) {
            const int row = top + y + 8 * i + lane / 4, col = left + x + 8 * j + lane % 4 * 2;
            if (row < m && col < n)
                *(float2 *)&c[(size_t)row * n + col] =
                    make_float2(sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]);
        }
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    hgemm_kernel<<<dim3((n - 1) / SIDE + 1, (m - 1) / SIDE + 1), 128>>>(c, a, b, m, n, k);
}
