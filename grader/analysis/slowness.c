#include "grader/analysis/slowness.h"

#include <math.h>

#include "common/text.h"
#include "grader/analysis/model.h"

static const double least_share = 0.05;

struct study {
    struct findings *findings;
    const struct launch_counts *launch;
    const struct card *card;
    double least_cycles; // the smallest waste that is worth a finding
};

// A slow pattern that shows in one line's counts. A loop that was unrolled by hand spreads its cost
// over many lines, so the sum over all lines decides whether it is worth a finding.
struct pattern {
    enum finding_code code;
    double (*wasted_cycles)(const struct study *, const struct counts *); // 0 where it is absent
    char *(*describe)(const struct study *, const struct counts *);
};

static double per_request(uint64_t amount, uint64_t requests) {
    return requests ? (double)amount / (double)requests : 0;
}

// Returns the wasted sectors, or 0 if the accesses are not clearly scattered. A misaligned start
// costs only one extra sector, and the cache hides most of that.
static double scattered_sectors(const struct global_traffic *traffic) {
    const uint64_t extra = traffic->sectors - MIN(traffic->sectors, traffic->least_sectors);
    const bool is_clear = 4 * extra >= 3 * traffic->least_sectors && extra >= 2 * traffic->requests;
    return is_clear ? (double)extra : 0;
}

static double uncoalesced_cycles(G_GNUC_UNUSED const struct study *study,
                                 const struct counts *counts) {
    return (scattered_sectors(&counts->global_load) + scattered_sectors(&counts->global_store)) *
           CYCLES_PER_SECTOR;
}

static char *describe_uncoalesced(const struct study *study, const struct counts *counts) {
    const bool is_store =
        scattered_sectors(&counts->global_store) > scattered_sectors(&counts->global_load);
    const struct global_traffic *traffic = is_store ? &counts->global_store : &counts->global_load;
    return g_strdup_printf(
        "Each warp's %s touches %.3g sectors where %.3g would do. Memory moves whole 32-byte "
        "sectors, so %.0f%% of this traffic is wasted. Have neighbouring threads (threadIdx.x) %s "
        "neighbouring elements; if the data has to change order, do that in shared memory.%s",
        is_store ? "store" : "load", per_request(traffic->sectors, traffic->requests),
        per_request(traffic->least_sectors, traffic->requests),
        100 * (1 - per_request(traffic->least_sectors, traffic->sectors)),
        is_store ? "write" : "read",
        study->launch->total.tensor_flops
            ? " A fragment's layout is fixed, so move its tile through shared memory."
            : "");
}

static double conflict_cycles(G_GNUC_UNUSED const struct study *study,
                              const struct counts *counts) {
    const double conflicts = counts_bank_conflicts(counts);
    return conflicts >= counts_shared_requests(counts) / 5 ? conflicts * CYCLES_PER_PASS : 0;
}

static char *describe_conflicts(const struct study *study, const struct counts *counts) {
    const bool is_store = counts->shared_store.extra_passes > counts->shared_load.extra_passes;
    const struct serial_traffic *traffic = is_store ? &counts->shared_store : &counts->shared_load;
    const double extra = per_request(traffic->extra_passes, traffic->requests);
    return g_strdup_printf(
        "Each warp's %s shared memory takes %.3g extra pass%s. %s",
        is_store ? "store to" : "load from", extra, extra == 1 ? "" : "es",
        study->launch->total.tensor_flops
            ? "The banks repeat every 128 bytes, so the same 16 bytes of rows that long all meet "
              "in four banks. Swizzle the rows, or pad each by 16 bytes."
            : "Float number i is in bank i % 32, and a bank serves one float a pass, so threads a "
              "multiple of 32 floats apart take turns. Make the step between neighbouring threads "
              "odd: 1, or a row padded by one. Where four floats move at once, count in fours, so "
              "that they stay aligned.");
}

static double constant_cycles(G_GNUC_UNUSED const struct study *study,
                              const struct counts *counts) {
    const struct serial_traffic *traffic = &counts->constant;
    return traffic->extra_passes >= traffic->requests
               ? (double)traffic->extra_passes * CYCLES_PER_PASS
               : 0;
}

static char *describe_constant(G_GNUC_UNUSED const struct study *study,
                               const struct counts *counts) {
    return g_strdup_printf(
        "Each warp reads %.3g different addresses of constant memory, which serves one at a time. "
        "It suits values that all threads read together. Keep a table that threads index "
        "differently in shared or global memory.",
        1 + per_request(counts->constant.extra_passes, counts->constant.requests));
}

// Returns the cycles lost to contended atomics. A global address is served in one place for the
// whole card, so every SM waits.
static double atomic_cycles(const struct study *study, const struct counts *counts) {
    const struct serial_traffic *global = &counts->global_atomic, *shared = &counts->shared_atomic;
    double cycles = 0;
    if (global->extra_passes >= 3 * global->requests)
        cycles += (double)MIN(global->extra_passes, study->launch->busiest_atomic_updates) *
                  study->card->sm_count;
    if (shared->extra_passes >= 3 * shared->requests)
        cycles += (double)shared->extra_passes * CYCLES_PER_ATOMIC_PASS;
    return cycles;
}

static char *describe_atomics(G_GNUC_UNUSED const struct study *study,
                              const struct counts *counts) {
    const bool is_global = counts->global_atomic.extra_passes >= counts->shared_atomic.extra_passes;
    const struct serial_traffic *traffic =
        is_global ? &counts->global_atomic : &counts->shared_atomic;
    return g_strdup_printf(
        "In each warp, %.3g threads update the same address of %s memory, and take turns. Combine "
        "their values first, with shuffles in the warp and then in the block, and have one thread "
        "do the atomic.",
        1 + per_request(traffic->extra_passes, traffic->requests), is_global ? "global" : "shared");
}

// Returns the cycles spent on local memory, or 0 if the launch printed: printf passes its arguments
// in local memory.
static double local_cycles(const struct study *study, const struct counts *counts) {
    const struct launch_counts *launch = study->launch;
    const bool is_clear =
        !launch->has_printed && (double)launch->total.local_bytes >= 16 * launch_threads(launch);
    return is_clear ? (double)counts->local_bytes * CYCLES_PER_LOCAL_BYTE : 0;
}

static char *describe_local(const struct study *study, G_GNUC_UNUSED const struct counts *counts) {
    return g_strdup_printf(
        "Each thread moves %s bytes to and from local memory, which is as slow as global memory. "
        "An array stays in registers only if every index is a constant once loops are unrolled: "
        "give those loops constant bounds and #pragma unroll.",
        text_count((double)study->launch->total.local_bytes / launch_threads(study->launch)).text);
}

// Returns the cycles lost to accidental fp64. A double accumulator widens many floats and narrows
// once, which is deliberate, so it does not count.
static double fp64_cycles(const struct study *study, const struct counts *counts) {
    const struct counts *total = &study->launch->total;
    const bool round_trip = total->widenings > 0 && 4 * total->narrowings >= total->widenings;
    return round_trip && counts->widenings > 0 && counts->instructions[CLASS_FP64] > 0
               ? model_fp64_cycles(study->card, counts)
               : 0;
}

static char *describe_fp64(const struct study *study, G_GNUC_UNUSED const struct counts *counts) {
    return g_strdup_printf(
        "This line turns floats into doubles and computes in fp64: %s FLOPs of it in the launch. "
        "That is half as fast at best, and 1/64 on most gaming cards. A literal such as 0.3 is a "
        "double, and so is what it touches: write 0.3f, and call sqrtf, fmaf and the like.",
        text_count((double)study->launch->total.flops[PRECISION_FP64]).text);
}

// Returns the average share of a warp's threads that are active. Only threads that exist count: a
// block of 16 leaves lanes idle, but not by diverging.
static double lane_use(const struct launch_counts *launch) {
    const double width = launch_threads(launch) / launch_warps(launch);
    return (double)launch->total.thread_instructions /
           (counts_instructions(&launch->total) * width);
}

// Returns the cycles lost to divergence. A single split in each warp, as in `if (lane == 0)`, has
// to leave more lanes idle than repeated splits before it is reported.
static double divergence_cycles(const struct study *study, const struct counts *counts) {
    const struct counts *total = &study->launch->total;
    const double use = lane_use(study->launch);
    const bool is_repeated = (double)total->divergent_branches >= 2 * launch_warps(study->launch);
    if (use >= (is_repeated ? 0.85 : 0.7) || counts->divergent_branches == 0 ||
        per_request(counts->divergent_branches, counts->branches) < 0.15)
        return 0;
    return (1 - use) * counts_instructions(total) * CYCLES_PER_INSTRUCTION *
           per_request(counts->divergent_branches, total->divergent_branches);
}

static char *describe_divergence(const struct study *study, const struct counts *counts) {
    return g_strdup_printf(
        "This branch splits its warp %.0f%% of the time. A warp runs the two sides one after the "
        "other, so on average only %.0f%% of its threads are working. Arrange the work so that "
        "neighbouring threads take the same side.",
        100 * per_request(counts->divergent_branches, counts->branches),
        100 * lane_use(study->launch));
}

static const struct pattern conflicts = {FINDING_BANK_CONFLICT, conflict_cycles,
                                         describe_conflicts};
static const struct pattern *const patterns[] = {
    &(struct pattern){FINDING_UNCOALESCED, uncoalesced_cycles, describe_uncoalesced},
    &conflicts,
    &(struct pattern){FINDING_CONSTANT_SERIALIZED, constant_cycles, describe_constant},
    &(struct pattern){FINDING_ATOMIC_CONTENTION, atomic_cycles, describe_atomics},
    &(struct pattern){FINDING_LOCAL_MEMORY, local_cycles, describe_local},
    &(struct pattern){FINDING_FP64_IN_FP32, fp64_cycles, describe_fp64},
    &(struct pattern){FINDING_DIVERGENCE, divergence_cycles, describe_divergence},
};

// Adds at most one finding for the pattern, at the line where it costs most.
static void look_for(const struct pattern *pattern, const struct study *study) {
    const struct line_counts *worst = NULL;
    double worst_cycles = 0, all_cycles = 0;
    GString *others = g_string_new("");
    for (size_t i = 0; i < study->launch->line_count; i++) {
        const struct line_counts *line = &study->launch->lines[i];
        const double cycles = pattern->wasted_cycles(study, &line->counts);
        all_cycles += cycles;
        if (cycles > 0 && others->len < 60)
            g_string_append_printf(others, ", %d", line->place.line);
        if (cycles > worst_cycles) {
            worst = line;
            worst_cycles = cycles;
        }
    }
    if (worst && all_cycles >= study->least_cycles) {
        g_autofree char *message = pattern->describe(study, &worst->counts);
        const bool is_spread = all_cycles > worst_cycles;
        findings_add_costly(study->findings, pattern->code, worst->place,
                            model_seconds(study->card, all_cycles), "%s%s%s%s", message,
                            is_spread ? " (Seen on lines" : "", is_spread ? others->str + 1 : "",
                            is_spread ? ".)" : "");
    }
    g_string_free(others, true);
}

const struct line_counts *busiest_line(const struct launch_counts *launch,
                                       double (*amount)(const struct counts *)) {
    const struct line_counts *busiest = &launch->lines[0];
    for (size_t i = 1; i < launch->line_count; i++)
        if (amount(&launch->lines[i].counts) > amount(&busiest->counts))
            busiest = &launch->lines[i];
    return busiest;
}

// Adds a finding if registers spill. ptxas counts each spill instruction once, however often it
// runs, so the cost is a lower bound.
static void look_for_spills(const struct study *study) {
    const struct kernel_resources *resources = &study->launch->resources;
    const double cycles =
        resources->spill_bytes * launch_threads(study->launch) * CYCLES_PER_LOCAL_BYTE;
    if (resources->spill_bytes >= 64 || (cycles > 0 && cycles >= study->least_cycles))
        findings_add_costly(
            study->findings, FINDING_LOCAL_MEMORY, launch_place(study->launch),
            model_seconds(study->card, cycles),
            "The kernel needs more than its %d registers a thread, so the compiler spills to local "
            "memory: %d bytes of stores and loads. Keep fewer values alive at once, or allow more "
            "registers: smaller blocks, or fewer of them in __launch_bounds__.",
            resources->registers, resources->spill_bytes);
}

static void look_for_rereading(const struct study *study) {
    const struct launch_counts *launch = study->launch;
    const struct counts *total = &launch->total;
    const double times = per_request(total->global_load.bytes, launch->distinct_bytes_read);
    if (times < 32 || launch->distinct_bytes_read < 4096 || counts_arithmetic(total) == 0 ||
        (double)total->global_load.requests < counts_arithmetic(total))
        return;
    const struct short_text loads =
        text_ratio((double)total->global_load.requests / counts_arithmetic(total));
    findings_add_costly(
        study->findings, FINDING_NO_REUSE, busiest_line(launch, counts_global_requests)->place,
        model_seconds(study->card, (double)total->global_load.least_sectors * CYCLES_PER_SECTOR),
        "Each byte is loaded from global memory %s times, with %s load%s for each arithmetic "
        "instruction, so the loads set the pace. Have a block load a tile into shared memory once "
        "and use it many times.",
        text_count(times).text, loads.text, strcmp(loads.text, "1") == 0 ? "" : "s");
}

static char *describe_few_threads(const struct launch_counts *launch, const struct card *card) {
    const double blocks = dimensions_size(launch->grid);
    if (blocks < card->sm_count)
        return g_strdup_printf(
            "The grid has %.0f block%s for %d SMs, so the others stand idle. Launch "
            "several blocks for each SM.",
            blocks, text_plural((uint64_t)blocks), card->sm_count);
    const double threads = model_resident_threads(card, launch);
    const double chains = fmax(launch->independent_chains, 1);
    g_autofree char *cause =
        blocks <= (double)launch->occupancy.blocks * card->sm_count
            ? g_strdup_printf("the grid has %s blocks for %d SMs", text_count(blocks).text,
                              card->sm_count)
            : g_strdup_printf("it is limited by %s", launch->occupancy.limited_by);
    return g_strdup_printf("An SM has %.0f independent operations in flight, and needs about %d to "
                           "start one every cycle while earlier ones finish. It holds %.0f threads "
                           "(%s), each with %.2g independent chain%s of arithmetic. Give it more "
                           "threads, or each thread several chains side by side.",
                           threads * chains, CHAINS_TO_FILL_AN_SM, threads, cause, chains,
                           chains < 1.05 ? "" : "s");
}

void explain_low_parallelism(struct findings *findings, const struct launch_counts *launch,
                             const struct card *card) {
    const double cycles = model_busy_cycles(card, launch) * (model_slowdown(card, launch) - 1);
    g_autofree char *message = describe_few_threads(launch, card);
    findings_add_costly(findings, FINDING_LOW_PARALLELISM, launch_place(launch),
                        model_seconds(card, cycles), "%s", message);
}

void explain_fp64(struct findings *findings, const struct launch_counts *launch,
                  const struct card *card) {
    const struct line_counts *line = busiest_line(launch, counts_fp64_flops);
    g_autofree char *message = describe_fp64(&(struct study){.launch = launch}, &line->counts);
    findings_add_costly(findings, FINDING_FP64_IN_FP32, line->place,
                        model_seconds(card, model_fp64_cycles(card, &launch->total)), "%s",
                        message);
}

void explain_any_fp64(struct findings *findings, const struct launch_counts *launch,
                      const struct card *card) {
    const double cycles = model_fp64_cycles(card, &launch->total);
    if (counts_fp64_flops(&launch->total) > 0 &&
        cycles >= least_share * model_busy_cycles(card, launch))
        explain_fp64(findings, launch, card);
}

void explain_bank_conflicts(struct findings *findings, const struct launch_counts *launch,
                            const struct card *card) {
    look_for(&conflicts, &(struct study){findings, launch, card, .least_cycles = 0});
}

bool launch_starves_the_card(const struct launch_counts *launch, const struct card *card) {
    return model_slowdown(card, launch) >= 2 &&
           counts_arithmetic(&launch->total) >= 500 * launch_warps(launch);
}

void explain_slowness(struct findings *findings, const struct launch_counts *launch,
                      const struct card *card) {
    const struct study study = {findings, launch, card,
                                least_share * model_busy_cycles(card, launch)};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        look_for(patterns[i], &study);
    look_for_spills(&study);
    look_for_rereading(&study);
}
