// Lab 09's two problems, in the manner of problems.cuh.
#ifndef KERNELS_SUPPORT_SIGNALS_CUH
#define KERNELS_SUPPORT_SIGNALS_CUH

#include "kernels/support/problems.cuh"

// There are inputs for the w that it is made with, which may then be lowered.
struct window_problem {
    size_t n;
    int w;
    float *in = new_input<float>(n + w - 1, 100, 1);
    float *out = new_output<float>(n);

    __device__ float expected(size_t i) const {
        float sum = 0;
        for (int j = 0; j < w; j++)
            sum += in[i + j];
        return sum;
    }
};

struct motion_problem {
    size_t n;
    float *a = new_input<float>(n + 2, 500, 1);
    float *b = new_input<float>(n + 2, 500, 1);
    float *out = new_output<float>(n);

    __device__ float expected(size_t i) const {
        const float quarters = a[i] + 2 * a[i + 1] + a[i + 2] - b[i] - 2 * b[i + 1] - b[i + 2];
        return quarters * quarters / 16;
    }
};

#endif
