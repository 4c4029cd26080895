// c = a * transpose(b) on the tensor cores: a is m x k and b is n x k in fp16, c is m x n in fp32,
// and all are row-major. Any m >= 1; n and k are multiples of 8.
//
// There is only one stage, in static shared memory. While one block waits for its copies, the other
// block on its SM multiplies.
#include <cuda_fp16.h>

constexpr int TILE = 128, DEPTH = 64, THREADS = 128;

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

struct stage {
    uint4 a[TILE][8], b[TILE][8];
};

// Returns the place of a chunk in its row.
__device__ int place(int row, int chunk) {
    return chunk ^ (row % 8);
}

// Starts to copy the tile whose corner is (top, first), with zeros outside the matrix.
__device__ void copy_tile(uint4 (&tile)[TILE][8], const __half *matrix, int top, int first,
                          int rows, int k) {
    const int chunk = threadIdx.x % 8, col = first + 8 * chunk;
    for (int i = 0; i < 8; i++) {
        const int row = threadIdx.x / 8 + 16 * i;
        start_copy(&tile[row][place(row, chunk)], &matrix[(size_t)(top + row) * k + col],
                   top + row < rows && col < k);
    }
}

// Adds a stage's products to the sums of the warp's patch, whose corner is (top, left).
__device__ void multiply(float (&sums)[4][8][4], const stage &tiles, int top, int left) {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int chunk = 0; chunk < 8; chunk += 2) {
        unsigned a_parts[4][4], b_parts[4][4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const int a_row = top + 16 * i + lane % 16;
            const int b_row = left + 16 * i + lane / 16 * 8 + lane % 8;
            load_matrices(a_parts[i], &tiles.a[a_row][place(a_row, chunk + lane / 16)]);
            load_matrices(b_parts[i], &tiles.b[b_row][place(b_row, chunk + lane / 8 % 2)]);
        }
#pragma unroll
        for (int i = 0; i < 4; i++) {
#pragma unroll
            for (int j = 0; j < 4; j++) {
                mma(sums[i][2 * j], a_parts[i], {b_parts[j][0], b_parts[j][1]});
                mma(sums[i][2 * j + 1], a_parts[i], {b_parts[j][2], b_parts[j][3]});
            }
        }
    }
}

// A block owns TILE x TILE of c, and each of its four warps owns a quarter.
__global__ void hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    const int warp = threadIdx.x / 32, warp_top = warp / 2 * 64, warp_left = warp % 2 * 64;
    const int phases = (k + DEPTH - 1) / DEPTH;

    float sums[4][8][4] = {};
    __shared__ stage tiles;
    for (int phase = 0; phase < phases; phase++) {
        copy_tile(tiles.a, a, top, phase * DEPTH, m, k);
        copy_tile(tiles.b, b, left, phase * DEPTH, n, k);
        await_copies();
        __syncthreads(); // Below, a warp reads chunks that other warps copied.
        multiply(sums, tiles, warp_top, warp_left);
        __syncthreads(); // The next phase overwrites chunks that other warps read.
    }

    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
#pragma unroll
    for (int i = 0; i < 4; i++) {
#pragma unroll
        for (int j = 0; j < 8; j++) {
            const int row = top + warp_top + 16 * i + g, col = left + warp_left + 8 * j + 2 * t;
            if (row < m && col < n)
                *(float2 *)&c[(size_t)row * n + col] = make_float2(sums[i][j][0], sums[i][j][1]);
            if (row + 8 < m && col < n)
                *(float2 *)&c[(size_t)(row + 8) * n + col] =
                    make_float2(sums[i][j][2], sums[i][j][3]);
        }
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    const dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    hgemm_kernel<<<grid, THREADS>>>(c, a, b, m, n, k);
}
