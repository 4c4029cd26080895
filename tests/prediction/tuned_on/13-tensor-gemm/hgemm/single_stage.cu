// One stage is filled by asynchronous copies, and its rows may have a spare chunk.
// variant: SIDE=128 PAD=1
// variant: SIDE=128 PAD=0
// variant: SIDE=64 PAD=1

#ifndef SIDE
#define SIDE 128
#endif
#ifndef PAD
#define PAD 1
#endif

#include <cuda_fp16.h>

constexpr int DOWN = SIDE / 32, ACROSS = SIDE / 16;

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

// A block owns SIDE x SIDE of c, and each of its four warps owns a quarter.
__global__ void hgemm_kernel(float *c, const __half *a, const __half *b, int m, int n, int k) {
    __shared__ uint4 as[SIDE][8 + PAD], bs[SIDE][8 + PAD];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE, lane = threadIdx.x % 32;
    const int y = threadIdx.x / 64 * (SIDE / 2), x = threadIdx.x / 32 % 2 * (SIDE / 2);
    float sums[DOWN][ACROSS][4] = {};
    for (int start = 0; start < k; start += 64) {
        const int chunk = threadIdx.x % 8, col = start + 8 * chunk;
        for (int row = threadIdx.x / 8; row < SIDE; row += 16) {
            const bool in_a = top + row < m && col < k, in_b = left + row < n && col < k;
            start_copy(&as[row][chunk], in_a ? &a[(top + row) * k + col] : a, in_a);
            start_copy(&bs[row][chunk], in_b ? &b[(left + row) * k + col] : b, in_b);
        }
        await_copies();
        __syncthreads(); // A warp reads chunks that others copied.
#pragma unroll
        for (int d = 0; d < 8; d += 2) {
            unsigned a_parts[DOWN][4];
#pragma unroll
            for (int i = 0; i < DOWN; i++)
                load_matrices(a_parts[i], &as[y + 16 * i + lane % 16][d + lane / 16]);
#pragma unroll
            for (int j = 0; j < ACROSS; j += 2) {
                unsigned words[4];
                load_matrices(words, &bs[x + 8 * j + lane % 16][d + lane / 16]);
                const unsigned even[2] = {words[0], words[2]}, odd[2] = {words[1], words[3]};
#pragma unroll
                for (int i = 0; i < DOWN; i++) {
                    mma(sums[i][j], a_parts[i], even);
                    mma(sums[i][j + 1], a_parts[i], odd);
                }
            }
        }
        __syncthreads(); // The next phase overwrites the tiles.
    }
#pragma unroll
    for (int i = 0; i < DOWN; i++) {
#pragma unroll
        for (int j = 0; j < ACROSS; j++) {
            const int row = top + y + 16 * i + lane / 4, col = left + x + 8 * j + lane % 4 * 2;
            if (row < m && col < n)
                *(float2 *)&c[row * n + col] = make_float2(sums[i][j][0], sums[i][j][1]);
            if (row + 8 < m && col < n)
                *(float2 *)&c[(row + 8) * n + col] = make_float2(sums[i][j][2], sums[i][j][3]);
        }
    }
}

extern "C" void hgemm(float *c, const __half *a, const __half *b, int m, int n, int k) {
    hgemm_kernel<<<dim3((n - 1) / SIDE + 1, (m - 1) / SIDE + 1), 128>>>(c, a, b, m, n, k);
}
