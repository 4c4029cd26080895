// c = a * transpose(b) on the tensor cores: a is m x k and b is n x k in fp16, c is m x n in fp32,
// and all are row-major. Any m >= 1; n and k are multiples of 8.
//
// This is the kernel of lab 12 with a loop along k. A warp owns 16 x 32 of c, and loads its
// fragments straight from global memory. The four instructions that you need are wrapped below.
#include <cuda_fp16.h>

constexpr int TILES = 4; // of 16 x 8, side by side
constexpr int WARPS = 4; // above one another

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

// The word at (row, col) of a matrix of rows x k halves, or zeros outside it.
__device__ inline unsigned load_word(const __half *matrix, int row, int col, int rows, int k) {
    return row < rows && col < k ? *(const unsigned *)&matrix[(size_t)row * k + col] : 0;
}

// TODO: feed the tensor cores from shared memory, and give each warp more to do with what it loads.
__global__ void hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    const int row = 16 * (blockIdx.y * WARPS + threadIdx.x / 32) + g;
    const int left = blockIdx.x * 8 * TILES;

    float sums[TILES][4] = {};
    for (int first = 0; first < k; first += 16) {
        const int col = first + 2 * t;
        const unsigned a_part[4] = {load_word(a, row, col, m, k), load_word(a, row + 8, col, m, k),
                                    load_word(a, row, col + 8, m, k),
                                    load_word(a, row + 8, col + 8, m, k)};
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            const unsigned b_part[2] = {load_word(b, left + 8 * tile + g, col, n, k),
                                        load_word(b, left + 8 * tile + g, col + 8, n, k)};
            mma(sums[tile], a_part, b_part);
        }
    }

#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        const int col = left + 8 * tile + 2 * t;
        if (row < m && col < n)
            *(float2 *)&c[(size_t)row * n + col] = make_float2(sums[tile][0], sums[tile][1]);
        if (row + 8 < m && col < n)
            *(float2 *)&c[(size_t)(row + 8) * n + col] = make_float2(sums[tile][2], sums[tile][3]);
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    const dim3 grid((n + 8 * TILES - 1) / (8 * TILES), (m + 16 * WARPS - 1) / (16 * WARPS));
    hgemm_kernel<<<grid, 32 * WARPS>>>(c, a, b, m, n, k);
}
