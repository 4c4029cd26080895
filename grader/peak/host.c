// Sets up and checks the probes that involve the host: copies between pinned memory and the GPU,
// and launches.

#include "common/random.h"
#include "grader/gpu/gpu.h"
#include "grader/peak/workload.h"

// LAUNCHES is well under the 1000 or so that the driver queues before it makes the host wait.
enum { MOST_TRANSFER_BYTES = 128 << 20, PATTERN_WORDS = 8191, LAUNCHES = 256 };

static uint64_t *make_pattern(void) {
    uint64_t *words = g_new(uint64_t, PATTERN_WORDS);
    for (size_t i = 0; i < PATTERN_WORDS; i++)
        words[i] = random_bits(0, i);
    return words;
}

static const size_t pattern_bytes = PATTERN_WORDS * sizeof(uint64_t);

// Sets up a copy probe. The pattern starts at `in`, and goes through pinned memory to `out`. Only
// one of those two copies is timed.
static void set_up_transfer(struct workload *workload) {
    const size_t size_bytes = MIN(workload->room_bytes, MOST_TRANSFER_BYTES);
    g_autofree uint64_t *pattern = make_pattern();
    workload->job.in = workload_repeat(workload, size_bytes, pattern, pattern_bytes);
    workload->job.out = workload_allocate(workload, size_bytes);
    workload->out_bytes = size_bytes;
    workload->work_per_step = (double)size_bytes;
    if (!WORKLOAD_CALL(workload,
                       gpu_allocate_pinned(&workload->pinned, workload->device, size_bytes)))
        memset(workload->pinned, 0, size_bytes);
}

static void queue_download(struct workload *workload) {
    WORKLOAD_CALL(workload, gpu_queue_download(workload->pinned, workload->device, workload->job.in,
                                               workload->out_bytes));
}

static void queue_upload(struct workload *workload) {
    struct device *device = workload->device;
    WORKLOAD_CALL(workload, device->ops->upload(device, workload->job.out, workload->pinned,
                                                workload->out_bytes));
}

static void set_up_upload(struct workload *workload) {
    set_up_transfer(workload);
    queue_download(workload);
}

static bool check_upload(struct workload *workload) {
    g_autofree uint64_t *pattern = make_pattern();
    return workload_output_repeats(workload, pattern, pattern_bytes);
}

static bool check_download(struct workload *workload) {
    queue_upload(workload);
    return check_upload(workload);
}

static void set_up_launches(struct workload *workload) {
    workload->out_bytes = sizeof(uint64_t);
    workload->adds_to_out = true;
    workload->job.out = workload_allocate(workload, workload->out_bytes);
    workload->work_per_step = 1;
    workload->least_steps = workload->most_steps = LAUNCHES;
}

// Queues the launches. The kernel is looked up once, so that only launches are timed.
static void queue_launches(struct workload *workload) {
    struct device *device = workload->device;
    const struct device_launch launch =
        workload_describe_launch(workload, workload->probe->kernel, 1, 1, &workload->job);
    for (uint32_t i = 0; i < workload->job.steps; i++) {
        WORKLOAD_CALL(workload, device->ops->launch(device, &launch));
        if (workload->probe->method->waits)
            WORKLOAD_CALL(workload, gpu_spin(device));
    }
}

static bool check_launches(struct workload *workload) {
    const uint64_t count = workload->job.steps;
    return workload_output_repeats(workload, &count, sizeof count);
}

#define SOURCE "kernels/probes/memory.cu"
const struct method upload_method = {SOURCE, set_up_upload, queue_upload, .check = check_upload};
const struct method download_method = {SOURCE, set_up_transfer, queue_download,
                                       .check = check_download};
const struct method queued_launch_method = {SOURCE, set_up_launches, queue_launches,
                                            .check = check_launches};
const struct method waited_launch_method = {SOURCE, set_up_launches, queue_launches, check_launches,
                                            .waits = true};
