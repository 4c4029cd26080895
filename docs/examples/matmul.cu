// A program to try `count` and `measure` on: c = a * b, all n x n. Its argument is n.
constexpr int TILE = 16; // a block owns one tile of c, and a thread one element; TILE divides n

__global__ void matmul(float *c, const float *a, const float *b, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    float sum = 0;
    for (int first = 0; first < n; first += TILE) {
        a_tile[y][x] = a[row * n + first + x];
        b_tile[y][x] = b[(first + y) * n + col];
        __syncthreads(); // below, a thread reads cells that other threads filled
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads(); // the next trip overwrites cells that others may still be reading
    }
    c[row * n + col] = sum;
}

#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? atoi(argv[1]) : 256;
    if (n <= 0 || n > 16384 || n % TILE != 0) {
        fprintf(stderr, "n has to be a multiple of %d, up to 16384\n", TILE);
        return 1;
    }
    const size_t size_bytes = sizeof(float) * n * n;
    float *matrices[3];
    for (int i = 0; i < 3; i++) {
        check(cudaMalloc(&matrices[i], size_bytes));
        check(cudaMemset(matrices[i], 0, size_bytes));
    }
    matmul<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(matrices[0], matrices[1], matrices[2],
                                                           n);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    return 0;
}
