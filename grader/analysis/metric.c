#include "grader/analysis/metric.h"

#include "common/text.h"
#include "grader/analysis/model.h"
#include "grader/analysis/slowness.h"
#include "grader/analysis/tensor.h"

// A cost that has missed its target, and the launch that contributes most to it.
struct miss {
    struct findings *findings;
    const struct card *card;
    const struct launch_counts *launch;
    struct counts total;
    double cost, reference_cost;
};

static double excess_seconds(const struct miss *miss, double cycles_each) {
    return model_seconds(miss->card, (miss->cost - miss->reference_cost) * cycles_each);
}

static void explain_sectors(const struct miss *miss) {
    if (findings_have(miss->findings, FINDING_UNCOALESCED) ||
        findings_have(miss->findings, FINDING_NO_REUSE))
        return;
    const double least =
        (double)(miss->total.global_load.least_sectors + miss->total.global_store.least_sectors);
    const bool is_scattered = miss->cost - least > least - miss->reference_cost;
    findings_add_costly(
        miss->findings, is_scattered ? FINDING_UNCOALESCED : FINDING_NO_REUSE,
        busiest_line(miss->launch, counts_sectors)->place, excess_seconds(miss, CYCLES_PER_SECTOR),
        "%s times as many sectors of global memory move as in the reference. %s",
        text_ratio(miss->cost / miss->reference_cost).text,
        is_scattered ? "A warp uses only part of the 32-byte sectors that it touches: have it "
                       "cover one unbroken run of addresses, starting at a multiple of 32 bytes."
                     : "The same data moves more than once: keep it in registers or shared memory "
                       "between uses, and let each load serve more results.");
}

static void explain_conflicts(const struct miss *miss) {
    if (!findings_have(miss->findings, FINDING_BANK_CONFLICT))
        explain_bank_conflicts(miss->findings, miss->launch, miss->card);
}

static void explain_requests(const struct miss *miss) {
    const double bytes = (double)(miss->total.global_load.bytes + miss->total.global_store.bytes);
    findings_add_costly(
        miss->findings, FINDING_NARROW_ACCESS,
        busiest_line(miss->launch, counts_global_requests)->place,
        excess_seconds(miss, CYCLES_PER_INSTRUCTION),
        "Warps make %s times as many requests of global memory as in the "
        "reference, each for %.0f bytes. Wider ones keep more bytes in flight: with "
        "float4, a thread moves 16 bytes at once and a warp 512.",
        text_ratio(miss->cost / miss->reference_cost).text, bytes / miss->cost);
}

static void explain_idling(const struct miss *miss) {
    explain_low_parallelism(miss->findings, miss->launch, miss->card);
}

// Adds a finding at the line with the largest `amount`, and frees `message`.
static void explain_tensor_cost(const struct miss *miss, enum finding_code code,
                                double (*amount)(const struct counts *), char *message) {
    findings_add_costly(miss->findings, code, busiest_line(miss->launch, amount)->place,
                        excess_seconds(miss, CYCLES_PER_INSTRUCTION), "%s", message);
    g_free(message);
}

static void explain_instructions(const struct miss *miss) {
    if (miss->total.tensor_flops > 0) {
        explain_tensor_cost(miss, FINDING_INSTRUCTION_OVERHEAD, counts_instructions,
                            describe_tensor_instructions(&miss->total, miss->reference_cost));
        return;
    }
    const double share = counts_arithmetic(&miss->total) / miss->cost;
    findings_add_costly(
        miss->findings, FINDING_INSTRUCTION_OVERHEAD,
        busiest_line(miss->launch, counts_instructions)->place,
        excess_seconds(miss, CYCLES_PER_INSTRUCTION),
        "Warps issue %s times as many instructions as in the reference, and "
        "%.0f%% of them are arithmetic. Every instruction takes an issue slot, so %s",
        text_ratio(miss->cost / miss->reference_cost).text, 100 * share,
        share < 0.8 ? "spread the rest over more arithmetic: unroll the loop, or give each thread "
                      "more elements."
                    : "make each do more: all 32 lanes busy, and in fp16 two values "
                      "to a lane with __half2.");
}

static double counts_atomic_passes(const struct counts *counts) {
    return (double)(counts->global_atomic.requests + counts->global_atomic.extra_passes +
                    counts->shared_atomic.requests + counts->shared_atomic.extra_passes);
}

static void explain_atomics(const struct miss *miss) {
    if (!findings_have(miss->findings, FINDING_ATOMIC_CONTENTION))
        findings_add_costly(
            miss->findings, FINDING_ATOMIC_CONTENTION,
            busiest_line(miss->launch, counts_atomic_passes)->place,
            excess_seconds(miss, CYCLES_PER_ATOMIC_PASS),
            "There are %s times as many atomic updates as in the reference, and those of one "
            "address take turns. Combine more values first: in each thread, then in the warp, and "
            "then in the block.",
            text_ratio(miss->cost / miss->reference_cost).text);
}

// Returns the number of loads and stores. Local memory is counted in bytes, so it is divided by the
// 128 bytes of one warp's access to floats.
static double counts_accesses(const struct counts *counts) {
    return counts_global_requests(counts) + counts_shared_requests(counts) +
           (double)counts->local_bytes / 128;
}

static void explain_accesses(const struct miss *miss) {
    if (findings_have(miss->findings, FINDING_LOCAL_MEMORY))
        return;
    if (miss->total.tensor_flops > 0) {
        explain_tensor_cost(
            miss, FINDING_FEW_RESULTS, counts_accesses,
            describe_tensor_accesses(&miss->total, miss->cost, miss->reference_cost));
        return;
    }
    const double arithmetic = counts_arithmetic(&miss->total);
    findings_add_costly(
        miss->findings, FINDING_FEW_RESULTS, busiest_line(miss->launch, counts_accesses)->place,
        excess_seconds(miss, CYCLES_PER_INSTRUCTION),
        "Each load or store serves %s arithmetic instructions, where the reference's serve %s. "
        "Give each thread more results to hold in registers, so that a value is loaded once and "
        "used many times, and lay the data out so that one load can take four floats: neighbours, "
        "the first at a multiple of 16 bytes.",
        text_ratio(arithmetic / miss->cost).text,
        text_ratio(arithmetic / miss->reference_cost).text);
}

static void explain_flops(const struct miss *miss) {
    findings_add_costly(
        miss->findings, FINDING_NEEDLESS_FLOPS, busiest_line(miss->launch, counts_flops)->place,
        excess_seconds(miss, CYCLES_PER_INSTRUCTION / WARP_SIZE),
        "The same results take %s times as many FLOPs as in the reference. They raise your GFLOPS, "
        "and bring the answer no sooner. Look for a sum that neighbouring results or threads each "
        "work out for themselves, and work it out once.",
        text_ratio(miss->cost / miss->reference_cost).text);
}

static void explain_doubles(const struct miss *miss) {
    if (!findings_have(miss->findings, FINDING_FP64_IN_FP32))
        explain_fp64(miss->findings, miss->launch, miss->card);
}

// Returns a launch's DRAM bytes, assuming that nothing stays in a cache between launches.
static double bytes_of(const struct launch_counts *launch, G_GNUC_UNUSED const struct card *card) {
    return launch_work(launch).bytes;
}

static void explain_bytes(const struct miss *miss) {
    findings_add_costly(
        miss->findings, FINDING_UNFUSED, launch_place(miss->launch),
        (miss->cost - miss->reference_cost) / (miss->card->bandwidth_gbs * 1e9),
        "%s times as many bytes go to and from DRAM as in the reference. An array that one kernel "
        "writes for the next makes that trip twice. Do the steps in one kernel, and keep what lies "
        "between them in registers or shared memory, even if some of it is then worked out again.",
        text_ratio(miss->cost / miss->reference_cost).text);
}

static double idle_slots_of(const struct launch_counts *launch, const struct card *card) {
    return counts_arithmetic(&launch->total) * (model_idle_factor(card, launch) - 1);
}

// The definition of each metric. A cost is the sum of `amount` over the launches. With a `base`, it
// is 1 + that sum divided by the base, so that a kernel without the problem costs 1.
static const struct {
    const char *name, *label;
    double (*launch_amount)(const struct launch_counts *, const struct card *);
    double (*amount)(const struct counts *); // NULL if launch_amount is used instead
    double (*base)(const struct counts *);
    void (*explain)(const struct miss *);
} metrics[METRIC_COUNT] = {
    [METRIC_SECTORS] = {"sectors", "sectors moved", .amount = counts_sectors, NULL,
                        explain_sectors},
    [METRIC_BANK_CONFLICTS] = {"bank-conflicts", "passes for each shared access",
                               .amount = counts_bank_conflicts, counts_shared_requests,
                               explain_conflicts},
    [METRIC_GLOBAL_REQUESTS] = {"global-requests", "global requests",
                                .amount = counts_global_requests, NULL, explain_requests},
    [METRIC_IDLE_LATENCY] = {"idle-latency", "issue slots for each FMA", idle_slots_of, NULL,
                             counts_arithmetic, explain_idling},
    [METRIC_INSTRUCTIONS] = {"instructions", "warp instructions", .amount = counts_instructions,
                             NULL, explain_instructions},
    [METRIC_ATOMICS] = {"atomics", "atomic updates", .amount = counts_atomic_passes, NULL,
                        explain_atomics},
    [METRIC_ACCESSES] = {"accesses", "loads and stores", .amount = counts_accesses, NULL,
                         explain_accesses},
    [METRIC_BYTES] = {"bytes", "bytes to and from DRAM", bytes_of, NULL, NULL, explain_bytes},
    [METRIC_FLOPS] = {"flops", "FLOPs executed", .amount = counts_flops, NULL, explain_flops},
    [METRIC_FP64] = {"fp64", "FLOPs in fp64", .amount = counts_fp64_flops, NULL, explain_doubles},
};

// Adds up a metric over the launches, and finds the launch that contributes most.
static struct miss sum_over_launches(enum metric metric, const GPtrArray *launches,
                                     const struct card *card) {
    struct miss miss = {.card = card};
    double most = -1;
    for (guint i = 0; i < launches->len; i++) {
        const struct launch_counts *launch = launches->pdata[i];
        const double amount = metrics[metric].amount ? metrics[metric].amount(&launch->total)
                                                     : metrics[metric].launch_amount(launch, card);
        counts_add(&miss.total, &launch->total);
        miss.cost += amount;
        if (amount > most) {
            most = amount;
            miss.launch = launch;
        }
    }
    if (metrics[metric].base)
        miss.cost = 1 + miss.cost / MAX(metrics[metric].base(&miss.total), 1);
    return miss;
}

struct costs costs_of(const GPtrArray *launches, const struct card *card) {
    struct costs costs;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        costs.of[metric] = sum_over_launches(metric, launches, card).cost;
    return costs;
}

void explain_cost(struct findings *findings, enum metric metric, double reference_cost,
                  const GPtrArray *launches, const struct card *card) {
    struct miss miss = sum_over_launches(metric, launches, card);
    miss.findings = findings;
    miss.reference_cost = reference_cost;
    if (miss.launch && !findings_have(findings, FINDING_NO_TENSOR_CORES))
        metrics[metric].explain(&miss);
}

const char *metric_name(enum metric metric) {
    return metrics[metric].name;
}

const char *metric_label(enum metric metric) {
    return metrics[metric].label;
}

bool metric_from_name(enum metric *out, const char *name) {
    for (*out = 0; *out < METRIC_COUNT; (*out)++)
        if (strcmp(metrics[*out].name, name) == 0)
            return true;
    return false;
}
