#include "grader/analysis/tensor.h"

#include "common/text.h"
#include "grader/analysis/model.h"

void check_tensor_work(struct findings *findings, const GPtrArray *launches, double needed_flops,
                       const struct card *card) {
    double done_flops = 0, cycles = 0;
    for (guint i = 0; i < launches->len; i++) {
        const struct launch_counts *launch = launches->pdata[i];
        done_flops += (double)launch->total.tensor_flops;
        cycles += model_busy_cycles(card, launch);
    }
    const struct source_place place = launches->len ? launch_place(launches->pdata[0]) : NOWHERE;
    if (done_flops == 0)
        findings_add_costly(
            findings, FINDING_NO_TENSOR_CORES, place, model_seconds(card, cycles),
            "None of the %s FLOPs is done by the tensor cores. An FMA instruction gives a warp 64 "
            "FLOPs, where one product of 16 x 8 x 16 gives it 4,096. The compiler never makes "
            "that change: ask for it with WMMA, mma.sync or wgmma.",
            text_count(needed_flops).text);
    else if (done_flops < needed_flops)
        findings_add(findings, FINDING_SKIPPED_WORK, place,
                     "The task takes %s FLOPs on the tensor cores, and the simulator counted %s. "
                     "A rate is the task's FLOPs over your time, so a short cut would claim FLOPs "
                     "that were never done. Do every product.",
                     text_count(needed_flops).text, text_count(done_flops).text);
}

char *describe_tensor_instructions(const struct counts *total, double reference_instructions) {
    const double instructions = counts_instructions(total);
    const double products = (double)total->instructions[CLASS_TENSOR];
    return g_strdup_printf(
        "Warps issue %s times as many instructions as in the reference. %.0f%% of them are "
        "products, of %s FLOPs each. %s",
        text_ratio(instructions / reference_instructions).text, 100 * products / instructions,
        text_count((double)total->tensor_flops / products).text,
        products > reference_instructions
            ? "The products alone are too many, so use the largest one that the handout offers."
            : "The rest take issue slots too: keep loads, conversions and index arithmetic out of "
              "the loop, and unroll it.");
}

char *describe_tensor_accesses(const struct counts *total, double accesses,
                               double reference_accesses) {
    return g_strdup_printf(
        "Each load or store of a warp serves %s FLOPs, where the reference's serve %s. Move 16 "
        "bytes a lane or more at a time, and give each warp more sums to hold, so that what it "
        "loads feeds more products.",
        text_count((double)total->tensor_flops / accesses).text,
        text_count((double)total->tensor_flops / reference_accesses).text);
}
