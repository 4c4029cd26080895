// Lists the probes (the kernels that measure a card's roofs), and says which ones a card can run.
#include "grader/peak/workload.h"

#include "common/failure.h"

// Among the probes of one roof, the faster ones come later. probe_find relies on that order.
const struct probe probes[] = {
    {"fma-fp64", "fma-fp64", &fma_method, "fma_fp64"},
    {"fma-fp32", "fma-fp32", &fma_method, "fma_fp32"},
    {"fma-fp16", "fma-fp16", &fma_method, "fma_fp16"},
    {"fma-bf16", "fma-bf16", &fma_method, "fma_bf16"},
    {"mma-fp64", "tensor-fp64", &mma_method, "mma_fp64"},
    {"mma-tf32", "tensor-tf32", &mma_method, "mma_tf32"},
    {"mma-fp16", "tensor-fp16", &mma_method, "mma_fp16"},
    {"mma-bf16", "tensor-bf16", &mma_method, "mma_bf16"},
    {"mma-int8", "tensor-int8", &mma_method, "mma_int8"},
    {"mma-fp8", "tensor-fp8", &mma_method, "mma_fp8"},
    {"wgmma-tf32", "tensor-tf32", &wgmma_method, "wgmma_tf32"},
    {"wgmma-fp16", "tensor-fp16", &wgmma_method, "wgmma_fp16"},
    {"wgmma-bf16", "tensor-bf16", &wgmma_method, "wgmma_bf16"},
    {"wgmma-int8", "tensor-int8", &wgmma_method, "wgmma_int8"},
    {"wgmma-fp8", "tensor-fp8", &wgmma_method, "wgmma_fp8"},
    {"dram-copy", "dram", &dram_copy_method, "copy_global"},
    {"dram-read", "dram", &dram_read_method, "read_global"},
    {"l2-read", "l2", &l2_method, "read_global"},
    {"shared-read", "shared", &shared_method, "read_shared"},
    {"host-to-device", "link", &upload_method, NULL},
    {"device-to-host", "link", &download_method, NULL},
    {"launch-waited", "launch", &waited_launch_method, "count_launch"},
    {"launch-queued", "launch", &queued_launch_method, "count_launch"},
    {0},
};

G_STATIC_ASSERT(G_N_ELEMENTS(probes) <= MOST_PROBES);

const struct probe sweep_probe = {"sweep", "fma-fp32", &sweep_method, "sweep"};

const char *probe_obstacle(const struct probe *probe, const struct card *card) {
    const struct roof *roof = roof_named(probe->roof);
    const struct theory theory = theory_of(roof, card);
    if (theory.is_lacking)
        return theory.why;
    if (probe->method == &wgmma_method && card->capability != 90)
        return "only compute capability 9.0 has wgmma";
    if (probe->method == &mma_method && roof->format == FORMAT_FP8 && card->capability >= 90 &&
        card->capability < 120)
        return "this card only emulates mma.sync in fp8";
    return NULL;
}

const struct probe *probe_find(const char *name, const struct card *card, GError **error) {
    const struct probe *found = NULL;
    g_autoptr(GString) known = g_string_new("");
    for (const struct probe *probe = probes; probe->name; probe++) {
        if (strcmp(probe->name, name) == 0)
            return probe;
        if (strcmp(probe->roof, name) == 0 && (!found || !probe_obstacle(probe, card)))
            found = probe;
        g_string_append_printf(known, "%s, ", probe->name);
    }
    if (!found)
        fail(error, "no probe is called \"%s\". Choose one of %sor a roof such as tensor-fp16",
             name, known->str);
    return found;
}
