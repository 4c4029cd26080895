// The causes of slowness in which an SM has too little to do while its warps wait.
#include <math.h>

#include "common/text.h"
#include "grader/analysis/changes.h"

enum { WIDEST_REQUEST_BYTES = 16 * WARP_SIZE };
enum { MANY_CHAINS = 8 }; // in a thread; these are enough to hide the latency of arithmetic

// With no reference, a small grid is taken for a test unless each warp runs this many instructions.
static const double least_long_warp = 1500;

static char *describe_small_grid(const struct study *study,
                                 G_GNUC_UNUSED const struct counts *line) {
    const struct launch_counts *launch = study->launch;
    const double blocks = dimensions_size(launch->grid);
    const double room = (double)launch->occupancy.blocks * study->card->sm_count;
    if (!study->reference &&
        counts_instructions(&launch->total) < least_long_warp * launch_warps(launch))
        return NULL;
    return g_strdup_printf(
        "The grid has %s block%s, and the card's %d SMs have room for %s such blocks at a time. %s "
        "Launch more blocks, with less work for each: %s.",
        text_count(blocks).text, text_plural((uint64_t)blocks), study->card->sm_count,
        text_count(room).text,
        blocks < study->card->sm_count ? "The other SMs are idle."
        : blocks < 0.9 * room ? "So an SM has too few warps to run while some of them wait."
                              : "The last wave of blocks is not full, so many SMs are idle until "
                                "it ends (wave quantisation).",
        launch->total.global_atomic.requests
            ? "use a few times as many as there is room for, and no more, because each block adds "
              "atomic operations"
            : "it is best if their number grows with the size of the problem");
}

static char *describe_small_blocks(const struct study *study,
                                   G_GNUC_UNUSED const struct counts *line) {
    const struct launch_counts *launch = study->launch;
    if (launch->predicted.shares[LIMIT_BLOCK_STARTS] < 0.3)
        return g_strdup_printf(
            "An SM holds at most %d blocks, so with blocks of %.0f threads it has too few warps to "
            "run while some of them wait (low occupancy). Give a block more threads.",
            study->card->sm_max_blocks, dimensions_size(launch->block));
    return g_strdup_printf(
        "The grid has %s blocks, and each has only %.0f threads that run %s "
        "instructions. An SM cannot start blocks as fast as they end. Give a "
        "block more work.%s",
        text_count(dimensions_size(launch->grid)).text, dimensions_size(launch->block),
        text_count(study->own.instructions / launch_warps(launch)).text,
        advise_changes(
            study, CHANGE_WORK_OF_THREAD,
            dimensions_size(launch->block) < 128
                ? " Use 256 threads, or more elements for each thread (thread coarsening)."
                : " Give each thread more elements (thread coarsening)."));
}

// Shared memory usually holds data that is used again, so it is better to share it among more warps
// than to give it up.
static const char *advise_on_occupancy(const struct study *study) {
    const double threads = larger_block_threads(study);
    if (threads == 0 || strcmp(study->launch->occupancy.limited_by, "shared memory") != 0)
        return "Use less of that resource, so that more blocks fit.";
    return text_keep_format("Give each block about %.0f threads, and no more shared memory than it "
                            "has now, so that more warps share that memory.",
                            threads);
}

static char *describe_occupancy(const struct study *study,
                                G_GNUC_UNUSED const struct counts *line) {
    const struct launch_counts *launch = study->launch;
    return g_strdup_printf(
        "Occupancy is low. An SM holds only %d block%s, or %d warps, because of %s: a thread has "
        "%d registers, and a block has %s of shared memory. When those warps wait, no others can "
        "run. %s",
        launch->occupancy.blocks, text_plural((uint64_t)launch->occupancy.blocks),
        launch->occupancy.warps, launch->occupancy.limited_by, launch->resources.registers,
        text_si(launch->shared_bytes, "B").text, advise_on_occupancy(study));
}

// Bytes that threads load together, such as a coefficient, count once.
static double load_bytes(const struct counts *total) {
    const struct global_traffic *loads = &total->global_load;
    return fmin(per_request(loads->bytes, loads->requests),
                per_request(loads->least_sectors * SECTOR_BYTES, loads->requests));
}

// A kernel that computes with tiles needs other advice, which is in describe_latency.
static char *describe_narrow(const struct study *study, G_GNUC_UNUSED const struct counts *line) {
    const struct launch_counts *launch = study->launch;
    const double bytes = load_bytes(&launch->total);
    if (2 * bytes > WIDEST_REQUEST_BYTES ||
        ((double)launch->total.instructions[CLASS_BARRIER] > 16 * launch_warps(launch) &&
         !study_is_streaming(study)))
        return NULL;
    // Very narrow loads keep the load-store unit so busy that starting more of them gains little.
    const char *other_way =
        bytes <= 2 * WARP_SIZE
            ? ""
            : " Or make each thread start 4 to 8 loads, blockDim.x elements apart, before it uses "
              "any of the values. Put no branch, store or barrier between those loads.";
    // Wider loads can leave a quarter as many blocks, which then have to fill the card.
    const bool has_few_blocks =
        dimensions_size(launch->grid) < 4.0 * launch->occupancy.blocks * study->card->sm_count;
    return g_strdup_printf(
        "Warps wait for loads of only %.0f bytes each, so too few bytes are in flight. Use "
        "vectorised access: with float4 or uint4, a warp loads %d bytes at a time.%s%s%s",
        bytes, WIDEST_REQUEST_BYTES, other_way, advise_changes(study, CHANGE_WORK_OF_THREAD, ""),
        has_few_blocks ? advise_more_threads(study) : "");
}

static char *describe_latency(const struct study *study, G_GNUC_UNUSED const struct counts *line) {
    const char *advice =
        study->launch->total.tensor_flops
            ? "Start the copies of later tiles before you multiply this one, and wait only for the "
              "oldest copy (a multi-stage pipeline). This needs 2 to 4 stages of shared memory: "
              "use more than you have now."
        : study_is_streaming(study)
            ? "Make each thread start about 4 loads before it uses the first value. If your code "
              "already does that, the compiler may have separated the loads. Remove any branch "
              "between them, and allow more registers with __launch_bounds__."
            : "Start more loads before the first is used. In a loop over tiles, load the next tile "
              "into registers before you compute with this one, and store it to shared memory "
              "afterwards (double buffering).";
    return g_strdup_printf(
        "Warps wait for these loads, and have too little other work to hide the memory latency. %s",
        advice);
}

static double chain_weight(G_GNUC_UNUSED const struct study *study, const struct counts *counts) {
    return counts_arithmetic(counts) + (double)counts->instructions[CLASS_TENSOR];
}

// A loop over tiles that already has many chains has no registers left for more.
static char *describe_chains(const struct study *study, G_GNUC_UNUSED const struct counts *line) {
    const struct launch_counts *launch = study->launch;
    if (launch->independent_chains >= MANY_CHAINS && study_has_tiles(study))
        return NULL;
    const double threads = launch_resident_threads(launch, study->card);
    return g_strdup_printf(
        "Instructions wait for the results of earlier ones, and the %.0f threads on an SM have too "
        "little other work to hide that latency. Give each thread several independent chains of "
        "arithmetic in one unrolled loop (instruction-level parallelism)%s.",
        threads, 2 * threads <= study->card->sm_max_threads ? ", or give the SM more threads" : "");
}

static char *describe_block_chain(G_GNUC_UNUSED const struct study *study,
                                  G_GNUC_UNUSED const struct counts *line) {
    return g_strdup(
        "Each block waits for a value from the block before it, and publishes nothing until then. "
        "So the blocks take this step one after another, with a trip to the L2 cache for each "
        "block. Let a block publish its own part before it waits, so that later blocks can use "
        "that part (decoupled look-back).");
}

static char *describe_look_back(const struct study *study,
                                G_GNUC_UNUSED const struct counts *line) {
    const struct chain_wait *wait = &study->launch->predicted.chain;
    GString *text = g_string_new("Each tile waits while the values of the earlier tiles are read "
                                 "(the look-back), and has no loads in flight during that wait.");
    if (wait->pollers > wait->owners)
        g_string_append_printf(text,
                               " %u warps of a block each do the look-back. Let one warp do it, "
                               "and pass the result to the others in shared memory.",
                               wait->pollers);
    if (wait->flags == 1)
        g_string_append(text, " Let a whole warp read 32 values at a time.");
    if (wait->fences > 0)
        g_string_append(text, " Store each value in one word with its flag, which needs no fence.");
    else if (!wait->polls_by_atomics && wait->flags > 4 * wait->lines)
        g_string_append(text, " Many tiles write to the same cache line, which slows its readers. "
                              "Put each tile's flag 32 bytes or more from the next.");
    g_string_append(
        text,
        wait->owners > 1
            ? " Let a whole block own a tile, and not one warp, so that there are fewer waits."
            : " Larger tiles also need fewer waits, as long as several blocks still fit on an SM.");
    return g_string_free(text, false);
}

static double barrier_weight(G_GNUC_UNUSED const struct study *study, const struct counts *counts) {
    return (double)counts->instructions[CLASS_BARRIER];
}

static char *describe_barriers(const struct study *study, G_GNUC_UNUSED const struct counts *line) {
    const struct launch_counts *launch = study->launch;
    return g_strdup_printf(
        "A warp runs only %s instructions from one barrier to the next, and then waits for the "
        "slowest warp of its block. Do at least twice as much work between barriers, for example "
        "with tiles that are longer along k. Or use smaller blocks, so that an SM has other blocks "
        "to run while one waits.%s",
        text_count(study->own.instructions /
                   ((double)launch->total.instructions[CLASS_BARRIER] + launch_warps(launch)))
            .text,
        advise_changes(study, CHANGE_WORK_OF_THREAD, ""));
}

const struct cause cause_small_grid = {FINDING_LOW_PARALLELISM, .describe = describe_small_grid};
const struct cause cause_small_blocks = {FINDING_SMALL_BLOCKS, .describe = describe_small_blocks};
const struct cause cause_occupancy = {FINDING_LOW_OCCUPANCY, .describe = describe_occupancy};
const struct cause cause_narrow_access = {FINDING_NARROW_ACCESS, load_weight,
                                          .describe = describe_narrow};
const struct cause cause_memory_latency = {FINDING_MEMORY_LATENCY, load_weight,
                                           .describe = describe_latency};
const struct cause cause_few_chains = {FINDING_LOW_PARALLELISM, chain_weight,
                                       .describe = describe_chains};
const struct cause cause_block_chain = {FINDING_LOW_PARALLELISM, .describe = describe_block_chain};
const struct cause cause_look_back = {FINDING_MEMORY_LATENCY, .describe = describe_look_back};
const struct cause cause_barriers = {FINDING_BARRIER_WAIT, barrier_weight,
                                     .describe = describe_barriers};
