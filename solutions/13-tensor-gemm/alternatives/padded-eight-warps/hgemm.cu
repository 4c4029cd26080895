// c = a * transpose(b) on the tensor cores: a is m x k and b is n x k in fp16, c is m x n in fp32,
// and all are row-major. Any m >= 1; n and k are multiples of 8.
//
// Eight warps share 128 x 128 of c, 64 x 32 each. Phases are 32 deep, and a spare chunk in each row
// takes the place of a swizzle. Two stages then fit in 40 KiB of static shared memory.
#include <cuda_fp16.h>

constexpr int TILE = 128, DEPTH = 32, CHUNKS = DEPTH / 8, THREADS = 256;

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

// Rows of 80 bytes put the same chunk of eight rows in different banks.
typedef uint4 tile[TILE][CHUNKS + 1];

// Starts to copy TILE rows from (top, first), four neighbouring threads to a row.
__device__ inline void copy_tile(tile &to, const __half *matrix, int top, int first, int rows,
                                 int k) {
    const int chunk = threadIdx.x % CHUNKS, col = first + 8 * chunk;
#pragma unroll
    for (int i = 0; i < TILE * CHUNKS; i += THREADS) {
        const int r = (i + threadIdx.x) / CHUNKS;
        start_copy(&to[r][chunk], &matrix[(size_t)(top + r) * k + col], top + r < rows && col < k);
    }
}

__global__ void __launch_bounds__(THREADS, 2)
    hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    __shared__ tile a_tiles[2], b_tiles[2];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    const int down = warp / 4 * 64, across = warp % 4 * 32;

    float sums[4][4][4] = {};
    copy_tile(a_tiles[0], a, top, 0, m, k);
    copy_tile(b_tiles[0], b, left, 0, n, k);
    for (int first = 0, now = 0; first < k; first += DEPTH, now ^= 1) {
        await_copies();
        __syncthreads(); // this stage is full, and nobody still reads the other
        if (first + DEPTH < k) {
            copy_tile(a_tiles[now ^ 1], a, top, first + DEPTH, m, k);
            copy_tile(b_tiles[now ^ 1], b, left, first + DEPTH, n, k);
        }
#pragma unroll
        for (int chunk = 0; chunk < CHUNKS; chunk += 2) {
            unsigned b_parts[2][4];
#pragma unroll
            for (int j = 0; j < 2; j++) {
                const int r = across + 16 * j + lane / 16 * 8 + lane % 8;
                load_matrices(b_parts[j], &b_tiles[now][r][chunk + lane / 8 % 2]);
            }
#pragma unroll
            for (int i = 0; i < 4; i++) {
                unsigned a_part[4];
                load_matrices(a_part, &a_tiles[now][down + 16 * i + lane % 16][chunk + lane / 16]);
#pragma unroll
                for (int j = 0; j < 4; j++)
                    mma(sums[i][j], a_part,
                        {b_parts[j / 2][j % 2 * 2], b_parts[j / 2][j % 2 * 2 + 1]});
            }
        }
    }

#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) {
            const int row = top + down + 16 * i + lane / 4;
            const int col = left + across + 8 * j + 2 * (lane % 4);
            const float(&s)[4] = sums[i][j];
            if (row < m && col < n)
                *(float2 *)&c[(size_t)row * n + col] = make_float2(s[0], s[1]);
            if (row + 8 < m && col < n)
                *(float2 *)&c[(size_t)(row + 8) * n + col] = make_float2(s[2], s[3]);
        }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    const dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    hgemm_kernel<<<grid, THREADS>>>(c, a, b, m, n, k);
}
