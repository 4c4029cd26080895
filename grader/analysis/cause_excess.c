// The causes of slowness in which a launch does more of something than the job needs.
#include "common/text.h"
#include "grader/analysis/cause.h"

enum { MANY_REGISTERS = 100 };

// With no reference, a launch lacks reuse if it loads each byte this often.
static const double least_rereads = 32;

static double sector_weight(G_GNUC_UNUSED const struct study *study, const struct counts *counts) {
    return counts_sectors(counts);
}

static char *describe_rereading(const struct launch_counts *launch) {
    const struct counts *total = &launch->total;
    const double times = per_request(total->global_load.bytes, launch->distinct_bytes_read);
    if (times < least_rereads || counts_arithmetic(total) == 0 ||
        (double)total->global_load.requests < counts_arithmetic(total) / 2)
        return NULL;
    const struct short_text loads =
        text_ratio((double)total->global_load.requests / counts_arithmetic(total));
    return g_strdup_printf(
        "Each byte is loaded from global memory %s times, with %s load%s for each arithmetic "
        "instruction. Have a block load a tile into shared memory once and use it many times.",
        text_count(times).text, loads.text, strcmp(loads.text, "1") == 0 ? "" : "s");
}

static char *describe_no_reuse(const struct study *study, G_GNUC_UNUSED const struct counts *line) {
    char *rereading = describe_rereading(study->launch);
    if (rereading || !study->reference)
        return rereading;
    return g_strdup_printf(
        "%s times as many sectors of global memory move as in the reference, because the same data "
        "moves more than once. Keep it in registers or shared memory between uses. If you have "
        "tiles, make them larger, so that each load serves more results.",
        text_ratio(study->own.sectors / study->reference->sectors).text);
}

static char *describe_repeated_loads(const struct study *study,
                                     G_GNUC_UNUSED const struct counts *line) {
    const double share = study->own.repeated_loads / study->own.accesses;
    if (!(share >= 0.25))
        return NULL;
    return g_strdup_printf(
        "Each time round a loop, a thread loads the same addresses of global memory again. That is "
        "%.0f%% of all its loads and stores. "
        "Load those values once, before the loop, and keep them in registers or shared memory. The "
        "compiler cannot do that for a load that is under a test, or beside a store or a barrier.",
        100 * share);
}

static double access_weight(G_GNUC_UNUSED const struct study *study, const struct counts *counts) {
    return counts_global_requests(counts) + counts_shared_requests(counts);
}

// More results for each thread save accesses, but need registers. Wider accesses are the way if the
// bytes are about the reference's already, or if a thread has no registers to spare.
static const char *advise_on_accesses(const struct study *study) {
    const double times = study->own.accesses / study->reference->accesses;
    const double bytes_times = study->own.access_bytes / study->reference->access_bytes;
    const bool are_narrow =
        bytes_times < 1.15 ||
        (times > 1.3 * bytes_times && study->launch->resources.registers >= MANY_REGISTERS);
    if (study->launch->total.tensor_flops)
        return are_narrow ? "Move 16 bytes a lane at a time, as ldmatrix and cp.async do."
                          : "Give each warp more sums to hold, so that what it loads feeds more "
                            "products. Move 16 bytes a lane at a time.";
    if (are_narrow)
        return "Lay the data out so that one load can take four floats: neighbours, the first at a "
               "multiple of 16 bytes. A row that is padded by one prevents that, and so does a "
               "loop that is not unrolled.";
    if (study->reference->flops < study->reference->sectors * SECTOR_BYTES)
        return "Give each thread more elements, and combine them in its registers before it uses "
               "shared memory. Loads of four floats at a time help too.";
    return "Give each thread more elements or results to hold in registers, so that a value that "
           "it loads is used many times. Larger tiles help too, and so do loads of four floats at "
           "a time.";
}

static char *describe_accesses(const struct study *study, G_GNUC_UNUSED const struct counts *line) {
    return g_strdup_printf("Warps run %s times as many loads and stores as in the reference. %s",
                           text_ratio(study->own.accesses / study->reference->accesses).text,
                           advise_on_accesses(study));
}

static double flop_weight(G_GNUC_UNUSED const struct study *study, const struct counts *counts) {
    return counts_flops(counts);
}

static char *describe_flops(const struct study *study, G_GNUC_UNUSED const struct counts *line) {
    return g_strdup_printf(
        "The same results take %s times as many FLOPs as in the reference. They raise your GFLOPS, "
        "and bring the answer no sooner. Look for a sum that neighbouring results or threads each "
        "work out for themselves, and work it out once.",
        text_ratio(study->own.flops / study->reference->flops).text);
}

static double instruction_weight(G_GNUC_UNUSED const struct study *study,
                                 const struct counts *counts) {
    return counts_instructions(counts);
}

static const char *advise_on_instructions(const struct study *study, double useful) {
    const bool are_too_many = useful > study->reference->instructions;
    if (study->launch->total.tensor_flops)
        return are_too_many ? "use the largest product that the handout offers."
                            : "keep loads, conversions and index arithmetic out of the loop, and "
                              "unroll it.";
    if (are_too_many && useful > study->own.instructions / 2)
        return "make each do more: all 32 lanes busy, and in fp16 two values to a lane with "
               "__half2.";
    return "spread the others over more work: unroll the loop, and every loop over a thread's own "
           "array. Then move tests and index arithmetic out "
           "of it, or give each thread more elements, a block's width apart.";
}

static char *describe_instructions(const struct study *study,
                                   G_GNUC_UNUSED const struct counts *line) {
    const struct counts *total = &study->launch->total;
    const double useful =
        total->tensor_flops ? (double)total->instructions[CLASS_TENSOR] : counts_arithmetic(total);
    return g_strdup_printf(
        "Warps issue %s times as many instructions as in the reference, and %.0f%% of them are %s. "
        "Every instruction takes an issue slot, so %s",
        text_ratio(study->own.instructions / study->reference->instructions).text,
        MIN(100 * useful / study->own.instructions, 100),
        total->tensor_flops ? "products" : "arithmetic", advise_on_instructions(study, useful));
}

const struct cause cause_no_reuse = {FINDING_NO_REUSE, sector_weight, describe_no_reuse};
const struct cause cause_repeated_loads = {FINDING_REPEATED_LOAD, load_weight,
                                           describe_repeated_loads};
const struct cause cause_accesses = {FINDING_FEW_RESULTS, access_weight, describe_accesses};
const struct cause cause_flops = {FINDING_NEEDLESS_FLOPS, flop_weight, describe_flops};
const struct cause cause_instructions = {FINDING_INSTRUCTION_OVERHEAD, instruction_weight,
                                         describe_instructions};
