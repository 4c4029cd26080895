#include "grader/gpu/locked_gpu.h"

#include <unistd.h>

#include "common/failure.h"
#include "grader/toolchain/kit_program.h"

// A GPU that only drives a desktop stays well under BUSY_PERCENT. NVML's figure lags by up to a
// second, so the work of the lock's last holder takes that long to disappear from it.
enum { BUSY_PERCENT = 50, IDLE_WAIT_US = 2500000, IDLE_POLL_US = 100000 };

bool gpu_find(struct gpu_facts *out, const struct toolchain *toolchain, GError **error) {
    if (!gpu_query(out, error))
        return false;
    if (out->card.capability < OLDEST_CAPABILITY)
        return fail(error, "the %s is older than sm_%d", out->card.name, OLDEST_CAPABILITY);
    if (out->driver_major_version < toolchain->major_version)
        return fail(
            error,
            "the NVIDIA driver is too old: it runs CUDA %d, and nvcc is from %s. Update it, "
            "or see docs/install.md for an older nvcc",
            out->driver_major_version, toolchain->version);
    return toolchain_has_target(toolchain, out->card.capability) ||
           fail(error, "CUDA %s is too old to compile for the %s", toolchain->version,
                out->card.name);
}

static bool wait_until_idle(const struct sensors *sensors, const struct card *card,
                            GError **error) {
    for (int waited_us = 0;; waited_us += IDLE_POLL_US) {
        const double busy_percent = sensors_read(sensors).busy_percent;
        if (!(busy_percent >= BUSY_PERCENT)) // also true for NAN, when the figure is unknown
            return true;
        if (waited_us >= IDLE_WAIT_US)
            return fail(error,
                        "the %s is busy: another program has it %.0f%% of the time, so no timing "
                        "would be true. `nvidia-smi` lists the programs, and CUDA_VISIBLE_DEVICES "
                        "chooses another GPU",
                        card->name, busy_percent);
        g_usleep(IDLE_POLL_US);
    }
}

int gpu_take(const struct gpu_facts *facts, GError **error) {
    const int lock = gpu_lock(facts, error);
    if (lock < 0)
        return -1;
    struct sensors *sensors = sensors_open(facts);
    const bool is_idle = wait_until_idle(sensors, &facts->card, error);
    sensors_close(sensors);
    if (!is_idle)
        close(lock);
    return is_idle ? lock : -1;
}

// Even creating a context disturbs another grader's timing, so the lock is taken first.
bool locked_gpu_open(struct locked_gpu *out, const struct gpu_facts *facts,
                     const struct toolchain *toolchain, GError **error) {
    *out = (struct locked_gpu){.sensors = sensors_open(facts), .lock = -1};
    const bool ok =
        (out->support = kit_kernels(RIG_SOURCE, facts->card.capability, toolchain, error)) &&
        (out->lock = gpu_take(facts, error)) >= 0 && (out->device = gpu_open(facts, error)) &&
        (out->rig = rig_open(out->device, &out->support->units[0], error));
    if (!ok)
        locked_gpu_close(out);
    return ok;
}

void locked_gpu_close(struct locked_gpu *gpu) {
    rig_close(gpu->rig);
    if (gpu->device)
        gpu->device->ops->close(gpu->device);
    program_free(gpu->support);
    sensors_close(gpu->sensors);
    if (gpu->lock >= 0)
        close(gpu->lock);
}
