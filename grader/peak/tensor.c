// Sets up and checks the probes in kernels/probes/mma.cu and wgmma.cu.
//
// The operands are random whole numbers, since zeros would draw less power than real data. Each row
// is split into slabs. To keep thousands of steps exact, the products of a slab's second half
// cancel those of its first half. One product is left for each row of A: the first element of one
// slab, a 1, times a 1 or a -1 in B. So every instruction changes some sums, each by 1, and a wrong
// product anywhere would show.
#include "common/random.h"
#include "grader/peak/values.h"
#include "grader/peak/workload.h"

struct shape {
    int m, n;
    int threads, team; // the threads in a block, and the threads that share one product
};

// The limits that keep the sums exact. A sum has 24 bits, which is room for 8 products of `largest`
// on top of `most_steps`. In fp8 the tensor cores keep only 14 bits, which must hold 16 products.
static const struct {
    uint32_t largest, most_steps;
} limits[] = {
    [FORMAT_FP64] = {511, 1 << 20}, [FORMAT_TF32] = {511, 1 << 20}, [FORMAT_FP16] = {511, 1 << 20},
    [FORMAT_BF16] = {255, 1 << 20}, [FORMAT_INT8] = {127, 1 << 20}, [FORMAT_FP8] = {7, 7000},
};

static struct shape shape_of(const struct workload *workload) {
    return workload->probe->method == &wgmma_method
               ? (struct shape){WGMMA_M, WGMMA_N, WGMMA_THREADS, WGMMA_TEAM}
               : (struct shape){MMA_M, MMA_N, MMA_THREADS, MMA_TEAM};
}

static int row_length(enum format format) {
    return ROW_BYTES / (int)format_bytes(format);
}

// Returns element k of an operand's row. Rows below shape.m are A's, and the rest are B's.
static double operand(struct shape shape, enum format format, int row, int k) {
    const int half = row_length(format) / SLABS / 2, slab = k / half / 2;
    const bool in_a = row < shape.m, in_second_half = k / half % 2 == 1;
    const uint64_t key = random_bits(row, slab);
    if (k % half > 0) {
        const struct random_stream values = {key, limits[format].largest, .step = 1};
        return random_value(values, k % half) * (in_a && in_second_half ? -1 : 1);
    }
    if (in_a)
        return !in_second_half && row % SLABS == slab;
    return key % 2 ? 1 : -1;
}

// Returns A's rows and then B's, as doubles.
static double *make_operands(struct shape shape, enum format format) {
    const int length = row_length(format);
    double *rows = g_new0(double, (shape.m + shape.n) * length);
    for (int i = 0; i < (shape.m + shape.n) * length; i++)
        rows[i] = operand(shape, format, i / length, i % length);
    return rows;
}

static void set_up(struct workload *workload) {
    const struct shape shape = shape_of(workload);
    const enum format format = workload->format;
    workload->blocks = workload->device->card.sm_count;
    workload->threads = shape.threads;
    const size_t sums = (size_t)workload->blocks * (shape.threads / shape.team) * shape.m * shape.n;
    workload->out_bytes = sums * sizeof(float);
    workload->work_per_step = 2.0 * (double)sums * row_length(format);
    workload->least_steps = 16;
    workload->most_steps = limits[format].most_steps;

    const size_t in_bytes = (size_t)(shape.m + shape.n) * ROW_BYTES;
    g_autofree double *rows = make_operands(shape, format);
    g_autofree void *in = g_malloc(in_bytes);
    for (size_t i = 0; i < in_bytes / format_bytes(format); i++)
        format_store(in, i, format, rows[i]);
    workload->job.in = workload_repeat(workload, in_bytes, in, in_bytes);
    workload->job.out = workload_allocate(workload, workload->out_bytes);
}

static bool check(struct workload *workload) {
    const struct shape shape = shape_of(workload);
    const int length = row_length(workload->format);
    g_autofree double *rows = make_operands(shape, workload->format);
    g_autofree float *product = g_malloc_n(shape.m * shape.n, sizeof *product);
    for (int i = 0; i < shape.m * shape.n; i++) {
        const double *a = rows + i / shape.n * length, *b = rows + (shape.m + i % shape.n) * length;
        double sum = 0;
        for (int k = 0; k < length; k++)
            sum += a[k] * b[k];
        product[i] = (float)(sum * workload->job.steps);
    }
    return workload_output_repeats(workload, product, sizeof(float) * shape.m * shape.n);
}

const struct method mma_method = {"kernels/probes/mma.cu", set_up, .check = check};
const struct method wgmma_method = {"kernels/probes/wgmma.cu", set_up, .check = check};
