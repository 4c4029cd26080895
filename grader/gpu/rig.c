#include "grader/gpu/rig.h"

#include <stdatomic.h>

#include "common/failure.h"
#include "common/statistics.h"
#include "grader/gpu/driver.h"

enum kernel { GENERATE, COMPARE_WITH_STREAM, COMPARE_ARRAYS, EVICT, GATE, STAMP, KERNEL_COUNT };
static const char *const kernel_names[KERNEL_COUNT] = {
    "generate", "compare_with_stream", "compare_arrays", "evict", "gate", "stamp_clocks"};

enum { BLOCKS_PER_SM = 8, GATE_LIMIT_US = 1000000, HOST_MEMORY_MAPPED = 2 };
enum moment { BEFORE, AFTER, MOMENT_COUNT };

struct rig {
    struct gpu *gpu;
    void *kernels[KERNEL_COUNT];
    void *events[MOMENT_COUNT];
    _Atomic uint32_t *flag; // host memory that the GPU sees at the same address
    uint32_t ticket;
    device_address differences;
    device_address stamps; // SUPPORT_MOST_SMS for each moment
    device_address filler; // a buffer that is read to evict everything else from L2
    size_t filler_bytes;
};

static const size_t stamps_bytes = sizeof(struct stamp) * MOMENT_COUNT * SUPPORT_MOST_SMS;

static enum device_status set_up(struct rig *rig, const struct device_code *support) {
    struct device *device = &rig->gpu->device;
    void *module = NULL;
    enum device_status status = device->ops->load(&module, device, support);
    for (int i = 0; i < KERNEL_COUNT && !status; i++)
        status = device->ops->find_kernel(&rig->kernels[i], device, module, kernel_names[i]);
    for (int moment = 0; moment < MOMENT_COUNT && !status; moment++)
        status = GPU_CALL(rig->gpu, event_create, &rig->events[moment], 0);
    // L2 does not always evict its oldest line, so a filler of L2's size would not be enough.
    rig->filler_bytes = 4 * MAX(device->card.l2_bytes, 4 << 20);
    if (status ||
        (status =
             device->ops->allocate(&rig->filler, device, rig->filler_bytes, MEMORY_DEVICE, "")) ||
        (status = device->ops->allocate(&rig->stamps, device, stamps_bytes, MEMORY_DEVICE, "")) ||
        (status = device->ops->allocate(&rig->differences, device, sizeof(struct differences),
                                        MEMORY_DEVICE, "")))
        return status;
    return GPU_CALL(rig->gpu, allocate_host, (void **)&rig->flag, sizeof *rig->flag,
                    HOST_MEMORY_MAPPED);
}

struct rig *rig_open(struct device *gpu, const struct device_code *support, GError **error) {
    struct rig *rig = g_new0(struct rig, 1);
    rig->gpu = (struct gpu *)gpu;
    if (set_up(rig, support) == DEVICE_OK)
        return rig;
    fail(error, "cannot set up timing on the %s: %s", gpu->card.name, gpu->problem);
    g_free(rig);
    return NULL;
}

void rig_close(struct rig *rig) {
    g_free(rig);
}

static enum device_status launch(struct rig *rig, enum kernel kernel, const void *job) {
    struct device *device = &rig->gpu->device;
    const struct device_launch request = {
        .kernel = rig->kernels[kernel],
        .grid = {kernel == GATE ? 1 : BLOCKS_PER_SM * device->card.sm_count, 1, 1},
        .block = {kernel == GATE || kernel == STAMP ? 1 : SUPPORT_THREADS, 1, 1},
        .params = job,
    };
    return device->ops->launch(device, &request);
}

static enum device_status stamp_clocks(struct rig *rig, enum moment moment) {
    const device_address stamps = rig->stamps + stamps_bytes / MOMENT_COUNT * moment;
    return launch(rig, STAMP, &(struct array_job){.array = stamps, .count = SUPPORT_MOST_SMS});
}

enum device_status rig_start(struct rig *rig) {
    struct device *device = &rig->gpu->device;
    atomic_store(rig->flag, rig->ticket++);
    device->ops->fill(device, rig->stamps, 0, stamps_bytes);
    launch(
        rig, EVICT,
        &(struct array_job){rig->filler, rig->filler_bytes / 16, .differences = rig->differences});
    launch(rig, GATE, &(struct gate_job){(uint64_t)rig->flag, rig->ticket, GATE_LIMIT_US});
    stamp_clocks(rig, BEFORE);
    return GPU_CALL(rig->gpu, event_record, rig->events[BEFORE], NULL);
}

// Returns the SMs' median clock in MHz between two sets of stamps. Each SM has its own cycle
// counter, and the median ignores any SM that was switched off.
static double clock_between(const struct stamp *before, const struct stamp *after) {
    double clocks_mhz[SUPPORT_MOST_SMS];
    size_t count = 0;
    for (size_t sm = 0; sm < SUPPORT_MOST_SMS && count < 1000; sm++)
        if (before[sm].time_ns && after[sm].time_ns > before[sm].time_ns)
            clocks_mhz[count++] = 1e3 * (double)(after[sm].cycles - before[sm].cycles) /
                                  (double)(after[sm].time_ns - before[sm].time_ns);
    return count ? estimate_median(clocks_mhz, count).median : 0;
}

enum device_status rig_stop(struct reading *out, struct rig *rig) {
    struct device *device = &rig->gpu->device;
    if (!GPU_CALL(rig->gpu, event_record, rig->events[AFTER], NULL))
        stamp_clocks(rig, AFTER);
    atomic_store(rig->flag, rig->ticket);
    g_autofree struct stamp *stamps = g_malloc0(stamps_bytes);
    device->ops->download(stamps, device, rig->stamps, stamps_bytes);
    float time_ms = 0;
    const enum device_status status =
        GPU_CALL(rig->gpu, event_elapsed, &time_ms, rig->events[BEFORE], rig->events[AFTER]);
    *out = (struct reading){time_ms / 1e3, clock_between(stamps, stamps + SUPPORT_MOST_SMS)};
    return status;
}

enum device_status rig_generate(struct rig *rig, struct device_array array,
                                struct random_stream values) {
    const struct array_job job = {array.address, array.count, array.precision, values,
                                  .differences = rig->differences};
    return launch(rig, GENERATE, &job);
}

static enum device_status compare(struct differences *out, struct rig *rig, enum kernel kernel,
                                  const struct array_job *job) {
    struct device *device = &rig->gpu->device;
    *out = (struct differences){.first = UINT64_MAX};
    device->ops->upload(device, rig->differences, out, sizeof *out);
    launch(rig, kernel, job);
    return device->ops->download(out, device, rig->differences, sizeof *out);
}

enum device_status rig_compare_with_stream(struct differences *out, struct rig *rig,
                                           struct device_array array, struct random_stream values) {
    const struct array_job job = {array.address, array.count, array.precision, values,
                                  .differences = rig->differences};
    return compare(out, rig, COMPARE_WITH_STREAM, &job);
}

enum device_status rig_compare_arrays(struct differences *out, struct rig *rig,
                                      struct device_array array, device_address other,
                                      double absolute, double relative) {
    const struct array_job job = {array.address,
                                  array.count,
                                  array.precision,
                                  .other = other,
                                  .absolute = absolute,
                                  .relative = relative,
                                  .differences = rig->differences};
    return compare(out, rig, COMPARE_ARRAYS, &job);
}
