// cp.async fills one or two stages of shared tiles, with or without a swizzle, and ldmatrix feeds
// mma.sync. A warp owns PATCH x PATCH of c.
// variant: TILE=128 PATCH=64 STAGES=2 SWIZZLE=0
// variant: TILE=128 PATCH=64 STAGES=1 SWIZZLE=1
// variant: TILE=128 PATCH=32 STAGES=2 SWIZZLE=1
// variant: TILE=64 PATCH=64 STAGES=2 SWIZZLE=1
// variant: TILE=64 PATCH=32 STAGES=1 SWIZZLE=0
// variant: TILE=64 PATCH=32 STAGES=2 SWIZZLE=1
#include <cuda_fp16.h>

#ifndef TILE
#define TILE 128
#endif
#ifndef PATCH
#define PATCH 64
#endif
#ifndef STAGES
#define STAGES 2
#endif
#ifndef SWIZZLE
#define SWIZZLE 0
#endif

constexpr int CHUNK = 8;  // halves in 16 bytes
constexpr int CHUNKS = 8; // in a tile's row, which then spans the 32 banks once
constexpr int DEPTH = CHUNKS * CHUNK;
constexpr int ACROSS = TILE / PATCH, THREADS = 32 * ACROSS * ACROSS;

struct stage {
    uint4 a[TILE][CHUNKS], b[TILE][CHUNKS];
};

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

// Where in its row a chunk is kept. load_matrices reads the same chunk of eight rows, and this puts
// those eight in different banks.
__device__ inline int swizzled(int row, int chunk) {
    return SWIZZLE ? chunk ^ (row % 8) : chunk;
}

// Starts to copy the tile whose corner is (top, first). Eight neighbouring threads take one row.
__device__ inline void start_tile(uint4 (&tile)[TILE][CHUNKS], const __half *matrix, int top,
                                  int first, int rows, int k) {
    const int chunk = threadIdx.x % CHUNKS;
    const int col = first + chunk * CHUNK;
#pragma unroll
    for (int i = 0; i < TILE; i += THREADS / CHUNKS) {
        const int row = i + threadIdx.x / CHUNKS;
        start_copy(&tile[row][swizzled(row, chunk)], &matrix[(size_t)(top + row) * k + col],
                   top + row < rows && col < k);
    }
}

// Adds one phase to a warp's sums, in slices two chunks deep.
__device__ inline void multiply(float (&sums)[PATCH / 16][PATCH / 8][4], const stage &tiles,
                                int own_row, int own_col) {
    const int lane = threadIdx.x % 32;
    // The four matrices of a load are the quarters of a square of 16 x 16. mma wants those of a
    // down first, and those of b, which are two tiles, across first.
    const int a_row = own_row + lane % 16, a_side = lane / 16;
    const int b_row = own_col + lane / 16 * 8 + lane % 8, b_side = lane / 8 % 2;
#pragma unroll
    for (int chunk = 0; chunk < CHUNKS; chunk += 2) {
        unsigned a_parts[PATCH / 16][4], b_parts[PATCH / 16][4];
#pragma unroll
        for (int i = 0; i < PATCH / 16; i++) {
            load_matrices(a_parts[i], &tiles.a[a_row + 16 * i][swizzled(a_row, chunk + a_side)]);
            load_matrices(b_parts[i], &tiles.b[b_row + 16 * i][swizzled(b_row, chunk + b_side)]);
        }
#pragma unroll
        for (int i = 0; i < PATCH / 16; i++) {
#pragma unroll
            for (int j = 0; j < PATCH / 16; j++) {
                mma(sums[i][2 * j], a_parts[i], {b_parts[j][0], b_parts[j][1]});
                mma(sums[i][2 * j + 1], a_parts[i], {b_parts[j][2], b_parts[j][3]});
            }
        }
    }
}

__global__ void __launch_bounds__(THREADS)
    hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    extern __shared__ stage stages[];
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    const int warp = threadIdx.x / 32;
    const int own_row = warp / ACROSS * PATCH, own_col = warp % ACROSS * PATCH;

    float sums[PATCH / 16][PATCH / 8][4] = {};
    start_tile(stages[0].a, a, top, 0, m, k);
    start_tile(stages[0].b, b, left, 0, n, k);
    for (int first = 0, now = 0; first < k; first += DEPTH, now = (now + 1) % STAGES) {
        await_copies();
        __syncthreads(); // this stage is full, and nobody reads the other any more
        if (STAGES == 1) {
            multiply(sums, stages[0], own_row, own_col);
            __syncthreads(); // the next copies overwrite rows that others may still be reading
        }
        if (first + DEPTH < k) {
            start_tile(stages[(now + 1) % STAGES].a, a, top, first + DEPTH, m, k);
            start_tile(stages[(now + 1) % STAGES].b, b, left, first + DEPTH, n, k);
        }
        if (STAGES == 2)
            multiply(sums, stages[now], own_row, own_col);
    }

    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
#pragma unroll
    for (int i = 0; i < PATCH / 16; i++) {
#pragma unroll
        for (int j = 0; j < PATCH / 8; j++) {
            const int row = top + own_row + 16 * i + g, col = left + own_col + 8 * j + 2 * t;
            float *to = &c[(size_t)row * n + col];
            if (row < m && col < n)
                *(float2 *)to = make_float2(sums[i][j][0], sums[i][j][1]);
            if (row + 8 < m && col < n)
                *(float2 *)(to + 8 * (size_t)n) = make_float2(sums[i][j][2], sums[i][j][3]);
        }
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    constexpr int BYTES = STAGES * sizeof(stage);
    cudaFuncSetAttribute(hgemm_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, BYTES);
    const dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    hgemm_kernel<<<grid, THREADS, BYTES>>>(c, a, b, m, n, k);
}
