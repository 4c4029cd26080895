// Sets up and checks the probes in kernels/probes/fma.cu.
#include "grader/peak/values.h"
#include "grader/peak/workload.h"

// The input repeats with this period, so the host computes only a few values and still checks every
// output. The period is odd, so that a thread's chains, and the halves of a pair, all differ.
enum { PERIOD = 11 };

// Fills `pattern` with one period of the values after `steps` steps.
static void make_pattern(void *pattern, enum format format, uint32_t steps) {
    for (size_t i = 0; i < PERIOD; i++)
        format_store(pattern, i, format, recurrence(recurrence_seed(i), format, steps));
}

static void set_up(struct workload *workload) {
    const size_t value_bytes = format_bytes(workload->format);
    const size_t chain_bytes = MAX(value_bytes, 4);
    const int chains = workload->format == FORMAT_FP32 ? FP32_CHAINS : FMA_CHAINS;
    workload->blocks = workload->device->card.sm_count * (FMA_CHAINS / chains);
    workload->threads = FMA_THREADS;
    workload->out_bytes = chain_bytes * chains * FMA_THREADS * workload->blocks;
    workload->work_per_step = 2.0 * (double)workload->out_bytes / (double)value_bytes;
    workload->least_steps = FMA_LOOP_LENGTH / chains;
    workload->most_steps = 1 << 22;

    double pattern[PERIOD];
    make_pattern(pattern, workload->format, 0);
    workload->job.in =
        workload_repeat(workload, workload->out_bytes, pattern, PERIOD * value_bytes);
    workload->job.out = workload_allocate(workload, workload->out_bytes);
    workload->job.constant = recurrence_constant_bits(workload->format);
}

static bool check(struct workload *workload) {
    double pattern[PERIOD];
    make_pattern(pattern, workload->format, workload->job.steps);
    return workload_output_repeats(workload, pattern, PERIOD * format_bytes(workload->format));
}

const struct method fma_method = {"kernels/probes/fma.cu", set_up, .check = check};
