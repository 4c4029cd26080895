// Each formula here inverts what grader/prediction charges for the same work.
#include "grader/peak/timings.h"

#include <math.h>

#include "grader/output/terminal.h"

enum { MMA, L2_READ, DRAM_READ, DRAM_COPY };
const char *const timings_probes[] = {"mma-fp16", "l2-read", "dram-read", "dram-copy", NULL};

static void set_sm(struct machine *out, const double *cycles, const struct probe_result *mma) {
    out->l1_latency = cycles[L1_WAIT];
    out->shared_latency = cycles[SHARED_WAIT];
    out->constant_latency = cycles[CONSTANT_WAIT];
    out->special_latency = cycles[SPECIAL_WAIT];
    out->shared_pass_cycles = cycles[SHARED_BUSY];
    out->shuffle_cycles = cycles[SHUFFLE_BUSY];
    out->constant_cycles = cycles[CONSTANT_BUSY];
    out->match_cycles = cycles[MATCH_BUSY];
    out->reduce_cycles = cycles[REDUCE_BUSY] > 0 ? cycles[REDUCE_BUSY] : NOT_MEASURED;
    out->l1_lines_per_cycle = WARP_SIZE / cycles[L1_LINES];
    out->swap_cycles = cycles[SWAP_BUSY];
    out->swap_latency = cycles[SWAP_WAIT];
    out->mma_share = mma->share > 0 ? mma->share : NOT_MEASURED;
    out->sm_read_bytes_per_cycle = LINE_BYTES / cycles[SM_READ_LINE];
    out->sm_write_bytes_per_cycle = LINE_BYTES / cycles[SM_WRITE_LINE];
    out->block_start_cycles = cycles[BLOCKS_TOGETHER];
    // An empty block's own work is one load from constant memory, of its stack pointer.
    out->block_turn_cycles = cycles[LONE_WARP] - cycles[CONSTANT_WAIT];
    out->warp_start_cycles = fmax(cycles[LONE_FULL_BLOCK] - cycles[LONE_WARP], 0) /
                             ((double)TIMING_THREADS / WARP_SIZE - 1);
}

// Sets L2's rates. A write has a cost for its line, for each sector, and for each sector that it
// covers only in part. A card may lack one of these costs, which then gets a small one.
static void set_l2(struct machine *out, const double *cycles, const struct probe_result *read) {
    const double least = cycles[L2_WRITE_SECTOR] / 100;
    const double sector = fmax((cycles[L2_WRITE_LINE] - cycles[L2_WRITE_SECTOR]) / 3, least);
    out->l2_read_bytes_per_cycle = read->rate / (1e6 * read->clock_mhz);
    out->l2_read_lines_per_cycle = 1 / cycles[L2_READ_PART];
    out->l2_write_lines_per_cycle = 1 / fmax(cycles[L2_WRITE_SECTOR] - sector, least);
    out->l2_write_sectors_per_cycle = 1 / sector;
    out->l2_partial_sectors_per_cycle =
        1 / fmax(cycles[L2_WRITE_PART] - cycles[L2_WRITE_SECTOR], least);
    out->atomic_sectors_per_cycle = 1 / cycles[ADD_SPREAD];
    out->same_address_cycles = cycles[ADD_ONE_ADDRESS];
    out->same_line_cycles = cycles[ADD_ONE_LINE];
}

static void set_dram(struct machine *out, const double *seconds, double read_rate,
                     double copy_rate) {
    const double listed_rate = 1e9 * out->card.bandwidth_gbs;
    out->dram_read_share = read_rate / listed_rate;
    out->dram_write_share = LINE_BYTES / seconds[DRAM_WRITE_LINE] / listed_rate;
    out->dram_turn_share =
        fmax(2 * listed_rate / copy_rate - 1 / out->dram_read_share - 1 / out->dram_write_share, 0);
    // If DRAM moves sectors in pairs, then reading every other one saves no time.
    const bool moves_pairs = seconds[DRAM_READ_ALTERNATE] * read_rate > 1.5 * SECTOR_BYTES;
    out->dram_atom_bytes = moves_pairs ? 2 * SECTOR_BYTES : SECTOR_BYTES;
    out->dram_row_bytes = fmax(seconds[DRAM_READ_SCATTERED] * listed_rate -
                                   out->dram_atom_bytes / out->dram_read_share,
                               0);
}

// The loads whose times lie in some range: their share of all, and their mean and deviation.
struct loads {
    double share, mean, deviation;
};

static struct loads loads_between(const uint32_t *cycles, double above, double most) {
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < TIMED_LOADS; i++) {
        if (cycles[i] > above && cycles[i] <= most) {
            count++;
            sum += cycles[i];
            squares += pow(cycles[i], 2);
        }
    }
    const double mean = sum / fmax(count, 1);
    return (struct loads){count / TIMED_LOADS, mean,
                          sqrt(fmax(squares / fmax(count, 1) - mean * mean, 0))};
}

// Sets the latencies. The model spreads most loads evenly about a mean, and an even spread reaches
// sqrt(3) deviations each way. Loads that take a quarter longer than the mean of all are the tail.
// A load that takes longer than `longest` was interrupted by another program, such as a desktop.
static void set_latencies(struct machine *out, const struct trial_results *results) {
    const double longest = 10000;
    const double tail_from = 1.25 * loads_between(results->dram_load_cycles, 0, longest).mean;
    const struct loads usual = loads_between(results->dram_load_cycles, 0, tail_from);
    const struct loads tail = loads_between(results->dram_load_cycles, tail_from, longest);
    out->l2_latency = loads_between(results->l2_load_cycles, 0, longest).mean;
    out->dram_latency = usual.mean;
    out->latency_spread = sqrt(3) * usual.deviation / usual.mean;
    out->dram_tail_share = tail.share;
    out->dram_tail_latency = fmax(tail.mean - usual.mean, 0);
}

struct machine timings_of(const struct card_peaks *peaks) {
    const struct peak_row *rows = peaks->rows;
    struct machine machine = {.card = peaks->card};
    set_sm(&machine, peaks->trials.cycles, &rows[MMA].result);
    set_l2(&machine, peaks->trials.cycles, &rows[L2_READ].result);
    set_dram(&machine, peaks->trials.seconds, rows[DRAM_READ].result.rate,
             rows[DRAM_COPY].result.rate);
    set_latencies(&machine, &peaks->trials);
    return machine;
}

void print_timings(FILE *out, const struct machine *measured, const struct machine *kits) {
    print_styled(out, STYLE_BOLD, "%-30s%10s%10s%8s", "constant", "measured", "kit", "ratio");
    fputc('\n', out);
    for (const struct saved_constant *constant = saved_constants; constant->name; constant++) {
        const double own = saved_value(measured, constant), kit = saved_value(kits, constant);
        if (own == NOT_MEASURED)
            fprintf(out, "%-30s%10s%10.4g\n", constant->name, "-", kit);
        else
            fprintf(out, "%-30s%10.4g%10.4g%8.2f\n", constant->name, own, kit, own / kit);
    }
}

json_t *json_of_timings(const struct machine *measured, const struct machine *kits) {
    json_t *object = json_object();
    for (const struct saved_constant *constant = saved_constants; constant->name; constant++) {
        const double own = saved_value(measured, constant);
        json_object_set_new(object, constant->name,
                            json_pack("{so so}", "measured",
                                      own == NOT_MEASURED ? json_null() : json_of_number(own),
                                      "kit", json_of_number(saved_value(kits, constant))));
    }
    return object;
}
