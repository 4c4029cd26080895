#include "grader/peak/probe.h"

#include "common/text.h"
#include "grader/peak/catalog.h"
#include "grader/peak/timed.h"
#include "grader/toolchain/kit_program.h"

void probes_prepare(const char *const *names, const struct card *card,
                    const struct toolchain *toolchain) {
    const char *sources[MOST_PROBES + 1] = {RIG_SOURCE};
    for (size_t count = 1; *names; names++) {
        const struct probe *probe = probe_find(*names, card, NULL);
        if (!probe_obstacle(probe, card) && !g_strv_contains(sources, probe->method->source))
            sources[count++] = probe->method->source;
    }
    kit_prepare_kernels(sources, card->capability, toolchain);
}

bool probe_run(struct probe_result *out, const char *name, const struct locked_gpu *gpu,
               const struct toolchain *toolchain, GError **error) {
    const struct card *card = &gpu->device->card;
    const struct probe *probe = probe_find(name, card, error);
    if (!probe)
        return false;
    const char *obstacle = probe_obstacle(probe, card);
    if (obstacle) {
        *out = (struct probe_result){PROBE_LACKING,
                                     .theory = theory_of(roof_named(probe->roof), card).rate};
        text_copy(out->note, sizeof out->note, obstacle);
        return true;
    }
    struct timed timed;
    if (!timed_open(&timed, probe, gpu, toolchain, error))
        return false;
    timed_calibrate(&timed);
    *out = timed_measure(&timed);
    return timed_close(&timed, error);
}
