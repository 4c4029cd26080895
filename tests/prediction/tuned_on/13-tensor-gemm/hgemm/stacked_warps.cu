// The warps lie above one another, each with 32 rows of c, and all of them read the tile of b.
// variant: WARPS=4 WIDTH=128 PAD=1
// variant: WARPS=8 WIDTH=64 PAD=1
// variant: WARPS=4 WIDTH=64 PAD=0

#ifndef WARPS
#define WARPS 4
#endif
#ifndef WIDTH
#define WIDTH 128
#endif
#ifndef PAD
#define PAD 1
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

constexpr int HEIGHT = 32 * WARPS;

// Starts the copies of one tile, with eight neighbouring threads to a row.
template <int ROWS>
__device__ void fill(uint4 (&tile)[ROWS][8 + PAD], const __half *matrix, int top, int first,
                     int rows, int k) {
    for (int i = threadIdx.x; i < ROWS * 8; i += 32 * WARPS) {
        const int row = top + i / 8, col = first + i % 8 * 8;
        const bool is_inside = row < rows && col < k;
        start_copy(&tile[i / 8][i % 8], is_inside ? matrix + (size_t)row * k + col : matrix,
                   is_inside);
    }
}

__global__ void hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    __shared__ uint4 a_tile[HEIGHT][8 + PAD], b_tile[WIDTH][8 + PAD];
    const int top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH;
    const int lane = threadIdx.x % 32, y = threadIdx.x / 32 * 32;
    float sums[2][WIDTH / 8][4] = {};
    for (int first = 0; first < k; first += 64) {
        fill(a_tile, a, top, first, m, k);
        fill(b_tile, b, left, first, n, k);
        await_copies();
        __syncthreads(); // A warp reads rows that other warps copied.
#pragma unroll
        for (int chunk = 0; chunk < 8; chunk += 2) {
            unsigned a_parts[2][4];
            for (int i = 0; i < 2; i++)
                load_matrices(a_parts[i], &a_tile[y + 16 * i + lane % 16][chunk + lane / 16]);
#pragma unroll
            for (int j = 0; j < WIDTH / 16; j++) {
                unsigned words[4];
                load_matrices(words,
                              &b_tile[16 * j + lane / 16 * 8 + lane % 8][chunk + lane / 8 % 2]);
                const unsigned upper[2] = {words[0], words[1]}, lower[2] = {words[2], words[3]};
                for (int i = 0; i < 2; i++) {
                    mma(sums[i][2 * j], a_parts[i], upper);
                    mma(sums[i][2 * j + 1], a_parts[i], lower);
                }
            }
        }
        __syncthreads(); // The next phase overwrites the tiles.
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
#pragma unroll
        for (int j = 0; j < WIDTH / 8; j++) {
            const int row = top + y + 8 * i + lane / 4, col = left + 8 * j + lane % 4 * 2;
            if (row < m && col < n)
                *(float2 *)&c[(size_t)row * n + col] =
                    make_float2(sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]);
        }
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    hgemm_kernel<<<dim3((n + WIDTH - 1) / WIDTH, (m + HEIGHT - 1) / HEIGHT), 32 * WARPS>>>(c, a, b,
                                                                                           m, n, k);
}
