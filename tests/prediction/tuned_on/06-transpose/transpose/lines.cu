// Whole lines are moved with no tile: rows of `out` if GATHER is set, and otherwise rows of `in`.
// variant: GATHER=1 THREADS=256 LINES=1
// variant: GATHER=0 THREADS=512 LINES=1
// variant: GATHER=1 THREADS=128 LINES=8

#ifndef GATHER
#define GATHER 1
#endif
#ifndef THREADS
#define THREADS 256
#endif
#ifndef LINES
#define LINES 1
#endif

// A block owns LINES neighbouring lines, and a thread every THREADS-th element of each.
__global__ void transpose_kernel(float *__restrict__ out, const float *__restrict__ in, int lines,
                                 int length) {
    for (size_t i = threadIdx.x; i < length; i += THREADS) {
        for (int j = 0; j < LINES; j++) {
            const size_t line = blockIdx.x * LINES + j;
            if (line >= lines)
                break;
            if (GATHER)
                out[line * length + i] = in[i * lines + line];
            else
                out[i * lines + line] = in[line * length + i];
        }
    }
}

extern "C" void transpose(float *out, const float *in, int rows, int cols) {
    const int lines = GATHER ? cols : rows, length = GATHER ? rows : cols;
    transpose_kernel<<<(lines - 1) / LINES + 1, THREADS>>>(out, in, lines, length);
}
