#include "grader/peak/trials.h"

#include <math.h>

#include "common/failure.h"
#include "common/random.h"
#include "grader/peak/timed.h"
#include "grader/process/progress.h"

// SCATTER is an odd number of lines, so that this stride visits each line of a buffer once, and
// consecutive visits are far apart.
enum { SCATTER = 0x9e3779 * LINE_BYTES, LEAST_BUFFER_BYTES = 8192, MOST_STEPS = 1 << 22 };
// The numbers of threads that move a line and a sector, at 16 bytes each.
enum { LINE_RUN = LINE_BYTES / 16, SECTOR_RUN = SECTOR_BYTES / 16 };

static const struct trial *trial_of(const struct workload *workload) {
    return (const struct trial *)workload->probe;
}

// Sets up one block, an output, and an input whose size is at most `most_bytes`.
static void set_up_buffers(struct workload *workload, uint64_t most_bytes, size_t out_bytes) {
    const struct trial *trial = trial_of(workload);
    struct probe_job *job = &workload->job;
    job->count = UINT64_C(1) << (g_bit_storage(MAX(most_bytes, LEAST_BUFFER_BYTES)) - 1);
    uint64_t pattern[LEAST_BUFFER_BYTES / sizeof(uint64_t)];
    for (size_t i = 0; i < G_N_ELEMENTS(pattern); i++)
        pattern[i] = random_bits(0, i / 2);
    job->in = workload_repeat(workload, job->count, pattern, sizeof pattern);
    job->out = workload_allocate(workload, out_bytes);
    job->run_threads = trial->run_threads;
    job->stride_bytes = trial->stride_bytes;
    workload->out_bytes = out_bytes;
    workload->blocks = 1;
    workload->threads = trial->threads;
    workload->work_per_step = 1;
}

// Returns a size that stays in L2, even where each of its partitions keeps a copy.
static uint64_t within_l2_bytes(const struct workload *workload) {
    return workload->device->card.l2_bytes / 8;
}

static void set_up_chain(struct workload *workload) {
    set_up_buffers(workload, LEAST_BUFFER_BYTES, sizeof(uint32_t));
    workload->work_per_step = ceil((double)workload->threads / WARP_SIZE);
    workload->least_steps = CHAIN_UNROLL;
    workload->most_steps = MOST_STEPS;
}

static void set_up_sweep(struct workload *workload, uint64_t most_bytes) {
    const struct card *card = &workload->device->card;
    set_up_buffers(workload, most_bytes, sizeof(uint32_t));
    if (!trial_of(workload)->is_alone)
        workload->blocks = card->sm_count * MAX(card->sm_max_threads / workload->threads, 1);
    workload->work_per_step =
        (double)workload->blocks * workload->threads / workload->job.run_threads;
}

static void set_up_l2_sweep(struct workload *workload) {
    set_up_sweep(workload, within_l2_bytes(workload));
    workload->least_steps = SWEEP_UNROLL;
    workload->most_steps = MOST_STEPS;
}

// Sets up a single pass over the buffer. In a second pass, some of it would still be in L2.
static void set_up_dram_sweep(struct workload *workload) {
    set_up_sweep(workload, workload->room_bytes);
    const double runs = (double)workload->job.count / MIN(workload->job.stride_bytes, LINE_BYTES);
    const uint32_t batches = (uint32_t)(runs / workload->work_per_step / SWEEP_UNROLL);
    workload->least_steps = workload->most_steps = MAX(batches, 1) * SWEEP_UNROLL;
}

static bool check_steps(struct workload *workload) {
    return workload_output_repeats(workload, &workload->job.steps, sizeof workload->job.steps);
}

static void set_up_blocks(struct workload *workload) {
    set_up_buffers(workload, LEAST_BUFFER_BYTES, sizeof(uint32_t));
    workload->least_steps = workload->most_steps = 1 << 14;
}

// Launches `steps` blocks for each SM. A block that takes all shared memory has its SM to itself.
static void queue_blocks(struct workload *workload) {
    struct device *device = workload->device;
    struct device_launch launch = workload_describe_launch(
        workload, workload->probe->kernel, workload->job.steps * device->card.sm_count,
        workload->threads, &workload->job);
    launch.shared_bytes = trial_of(workload)->is_alone ? device->card.block_max_shared_bytes : 0;
    WORKLOAD_CALL(workload, device->ops->launch(device, &launch));
}

// Accepts any run. An empty block has no output, and the range of a load's time is checked later.
static bool check_nothing(G_GNUC_UNUSED struct workload *workload) {
    return true;
}

static void set_up_loads(struct workload *workload) {
    set_up_buffers(workload, MAX(within_l2_bytes(workload), (uint64_t)TIMED_LOADS * LINE_BYTES),
                   TIMED_LOADS * sizeof(uint32_t));
    workload->least_steps = workload->most_steps = trial_of(workload) == &trials[L2_LOADS] ? 2 : 1;
}

static const struct method chain = {TRIALS_SOURCE, set_up_chain, .check = check_steps},
                           in_l2 = {TRIALS_SOURCE, set_up_l2_sweep, .check = check_steps},
                           in_dram = {TRIALS_SOURCE, set_up_dram_sweep, .check = check_steps},
                           blocks = {TRIALS_SOURCE, set_up_blocks, queue_blocks,
                                     .check = check_nothing},
                           loads = {TRIALS_SOURCE, set_up_loads, .check = check_nothing};

// A trial has no roof of its own. It names L2's, for which there is no theory to work out.
#define TRIAL(name, method, kernel, ...)                                                           \
    [name] = {{kernel, "l2", &(method), kernel}, .threads = __VA_ARGS__}
#define SWEEP(run, stride) TIMING_THREADS, .run_threads = (run), .stride_bytes = (stride)

const struct trial trials[TRIAL_COUNT] = {
    TRIAL(L1_WAIT, chain, "chain_l1", 1),
    TRIAL(L1_LINES, chain, "chain_l1", TIMING_THREADS),
    TRIAL(SHARED_WAIT, chain, "chain_shared", WARP_SIZE),
    TRIAL(SHARED_BUSY, chain, "chain_shared", TIMING_THREADS),
    TRIAL(CONSTANT_WAIT, chain, "chain_constant", WARP_SIZE),
    TRIAL(CONSTANT_BUSY, chain, "chain_constant", TIMING_THREADS),
    TRIAL(SPECIAL_WAIT, chain, "chain_special", WARP_SIZE),
    TRIAL(SHUFFLE_BUSY, chain, "chain_shuffle", TIMING_THREADS),
    TRIAL(MATCH_BUSY, chain, "chain_match", TIMING_THREADS),
    TRIAL(REDUCE_BUSY, chain, "chain_reduce", TIMING_THREADS, .least_capability = 80),
    TRIAL(SWAP_WAIT, chain, "chain_swap", WARP_SIZE),
    TRIAL(SWAP_BUSY, chain, "chain_swap", TIMING_THREADS),
    TRIAL(SM_READ_LINE, in_l2, "sweep_read", SWEEP(LINE_RUN, LINE_BYTES), .is_alone = true),
    TRIAL(SM_WRITE_LINE, in_l2, "sweep_write", SWEEP(LINE_RUN, LINE_BYTES), .is_alone = true),
    TRIAL(L2_READ_PART, in_l2, "sweep_read", SWEEP(1, SCATTER)),
    TRIAL(L2_WRITE_LINE, in_l2, "sweep_write", SWEEP(LINE_RUN, SCATTER)),
    TRIAL(L2_WRITE_SECTOR, in_l2, "sweep_write", SWEEP(SECTOR_RUN, SCATTER)),
    TRIAL(L2_WRITE_PART, in_l2, "sweep_write", SWEEP(1, SCATTER)),
    TRIAL(ADD_SPREAD, in_l2, "sweep_add", SWEEP(1, SCATTER)),
    TRIAL(ADD_ONE_ADDRESS, in_l2, "sweep_add", SWEEP(1, 0)),
    TRIAL(ADD_ONE_LINE, in_l2, "sweep_add", SWEEP(WARP_SIZE, 0)),
    TRIAL(DRAM_WRITE_LINE, in_dram, "sweep_write", SWEEP(LINE_RUN, LINE_BYTES)),
    TRIAL(DRAM_READ_ALTERNATE, in_dram, "sweep_read", SWEEP(SECTOR_RUN, 2 * SECTOR_BYTES)),
    TRIAL(DRAM_READ_SCATTERED, in_dram, "sweep_read", SWEEP(1, SCATTER)),
    TRIAL(BLOCKS_TOGETHER, blocks, "empty_block", WARP_SIZE),
    TRIAL(LONE_WARP, blocks, "empty_block", WARP_SIZE, .is_alone = true),
    TRIAL(LONE_FULL_BLOCK, blocks, "empty_block", TIMING_THREADS, .is_alone = true),
    TRIAL(L2_LOADS, loads, "time_loads", 1, .stride_bytes = SCATTER),
    TRIAL(DRAM_LOADS, loads, "time_loads", 1, .stride_bytes = SCATTER),
};

static bool run_trial(struct trial_results *out, enum trial_name name, const struct locked_gpu *gpu,
                      const struct toolchain *toolchain, GError **error) {
    const struct probe *probe = &trials[name].probe;
    struct timed timed;
    if (!timed_open(&timed, probe, gpu, toolchain, error))
        return false;
    timed_calibrate(&timed);
    const struct probe_result result = timed_measure(&timed);
    struct workload *workload = &timed.workload;
    uint32_t *load_cycles = name == L2_LOADS ? out->l2_load_cycles : out->dram_load_cycles;
    if (probe->method == &loads)
        WORKLOAD_CALL(workload, gpu->device->ops->download(load_cycles, gpu->device,
                                                           workload->job.out, workload->out_bytes));
    if (!timed_close(&timed, error))
        return false;
    if (result.state == PROBE_WRONG)
        return fail(error, "the probe %s is wrong on this GPU: %s", probe->name, result.note);
    out->seconds[name] = 1 / result.rate;
    out->cycles[name] = 1e6 * result.clock_mhz / result.rate;
    return isnormal(out->cycles[name]) ||
           fail(error, "the GPU gave no time or no clock for the probe %s", probe->name);
}

bool trials_run(struct trial_results *out, const struct locked_gpu *gpu,
                const struct toolchain *toolchain, GError **error) {
    for (enum trial_name name = 0; name < TRIAL_COUNT; name++) {
        progress_show("Measuring the time model's constants: %d of %d", name + 1, TRIAL_COUNT);
        if (gpu->device->card.capability >= trials[name].least_capability &&
            !run_trial(out, name, gpu, toolchain, error))
            return false;
    }
    return locked_gpu_check_idle(gpu, error);
}
