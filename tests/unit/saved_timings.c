// The constants that `peak --timings` works out, saves and reads back.
#include <math.h>
#include <unistd.h>

#include "grader/peak/timings.h"
#include "grader/toolchain/kit.h"
#include "tests/support/run.h"

static struct machine machine_of(const char *card_name, const char *drivers_name) {
    struct card card = card_named(card_name);
    g_strlcpy(card.name, drivers_name, sizeof card.name);
    struct machine machine;
    REQUIRE(kit_open(NULL) && machine_read(&machine, &card, NULL));
    return machine;
}

// Saves to the file at `path`, or reads from it, and returns the error's message or "".
static const char *with_file(const char *path, struct machine *machine, bool saves) {
    g_autoptr(GError) error = NULL;
    g_setenv("PEAKLAB_TIMINGS", path, true);
    const bool ok =
        saves ? saved_timings_write(machine, &error) : machine_add_saved(machine, &error);
    g_unsetenv("PEAKLAB_TIMINGS");
    return ok ? "" : format("%s", error->message);
}

#define SAVE(path, machine) with_file(path, machine, true)
#define READ(path, machine) with_file(path, machine, false)

static const char typed[] =
    "\xef\xbb\xbf# my cards\r\n[t4]  # the old one\r\nL2_Latency = 111\r\n\r\n"
    "; at work\r\n[RTX 4090]\r\nl2_latency = 222 # by hand";

TEST(saved_constants_come_back_for_their_card_only) {
    const char *path = format("%s/new/timings.ini", new_folder());
    const struct machine kits = machine_of("T4", "Tesla T4");
    struct machine measured = kits, read = kits, other = machine_of("A100", "A100");
    CHECK_TEXT(READ(path, &read), "");
    CHECK_NEAR(read.dram_latency, kits.dram_latency, 0);
    measured.dram_latency = 432.1;
    measured.reduce_cycles = NOT_MEASURED;
    measured.launch_us = 99; // fitted, so never saved
    CHECK_TEXT(SAVE(path, &measured), "");
    CHECK_TEXT(READ(path, &read), "");
    CHECK_NEAR(read.dram_latency, 432.1, 0);
    CHECK_NEAR(read.reduce_cycles, kits.reduce_cycles, 0);
    CHECK_NEAR(read.launch_us, kits.launch_us, 0);
    CHECK_TEXT(READ(path, &other), "");
    CHECK_NEAR(other.dram_latency, machine_of("A100", "A100").dram_latency, 0);
}

TEST(saving_replaces_one_card_in_a_file_that_an_editor_saved) {
    const char *target = write_file(NULL, "mine.ini", typed);
    const char *path = format("%s/timings.ini", new_folder());
    REQUIRE(symlink(target, path) == 0);
    struct machine t4 = machine_of("T4", "Tesla T4");
    struct machine rtx = machine_of("RTX 4090", "NVIDIA GeForce RTX 4090");
    CHECK_TEXT(READ(path, &t4), "");
    CHECK_NEAR(t4.l2_latency, 111, 0);
    t4.l2_latency = 333;
    CHECK_TEXT(SAVE(path, &t4), "");
    const char *once = read_file(target);
    CHECK(g_str_has_prefix(once, "# my cards\n; at work\n[RTX 4090]\n"));
    CHECK_CONTAINS(once, "\nl2_latency = 333\n");
    CHECK_TEXT(SAVE(path, &t4), "");
    CHECK_TEXT(read_file(target), once);
    CHECK_TEXT(READ(path, &rtx), "");
    CHECK_NEAR(rtx.l2_latency, 222, 0);
}

TEST(a_measurement_that_cannot_be_true_is_not_saved) {
    const char *path = write_file(NULL, "timings.ini", typed);
    const double shares[] = {0, NAN, INFINITY, -0.5, 2};
    struct machine machine = machine_of("T4", "T4");
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        machine.dram_read_share = shares[i];
        CHECK_CONTAINS(SAVE(path, &machine), "`dram_read_share` was measured as");
    }
    CHECK_TEXT(read_file(path), typed);
}

TEST(a_slip_in_the_saved_timings_is_named_and_changes_nothing) {
    const char *const slips[][2] = {
        {"l2_read_bytes_per_cycle = 0", "`l2_read_bytes_per_cycle` must be a plain number from"},
        {"dram_read_share = 0,9", "not \"0,9\""},
        {"dram_latency = nan", "not \"nan\""},
        {"atomic_units = 0", "`atomic_units` is not one of"},
        {"dram_latency 500", "dram_latency 500"},
    };
    const struct machine kits = machine_of("T4", "T4");
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        const char *path =
            write_file(NULL, "timings.ini", format("[T4]\nl1_latency = 77\n%s\n", slips[i][0]));
        struct machine machine = kits;
        const char *message = READ(path, &machine);
        CHECK_CONTAINS(message, path);
        CHECK_CONTAINS(message, slips[i][1]);
        CHECK_NEAR(machine.l1_latency, kits.l1_latency, 0);
    }
}

// The card lists 100 GB/s, reads at 80 and writes at 50. A byte of a copy takes 1.25 + 2 + 0.75
// times the listed time. A write to L2 takes 3 cycles for its line, 2 a sector, and 1 if partial.
TEST(the_formulas_recover_the_constants_of_an_imagined_card) {
    g_autofree struct card_peaks *peaks = g_new0(struct card_peaks, 1);
    peaks->card.bandwidth_gbs = 100;
    peaks->rows[2].result.rate = 80e9;
    peaks->rows[3].result.rate = 2 * 100e9 / 4;
    struct trial_results *results = &peaks->trials;
    results->seconds[DRAM_WRITE_LINE] = 128 / 50e9;
    results->seconds[DRAM_READ_ALTERNATE] = 32 / 80e9;
    results->seconds[DRAM_READ_SCATTERED] = 32 / 80e9 + 24 / 100e9;
    results->cycles[L2_WRITE_LINE] = 3 + 4 * 2;
    results->cycles[L2_WRITE_SECTOR] = 3 + 2;
    results->cycles[L2_WRITE_PART] = 3 + 2 + 1;
    for (int i = 0; i < TIMED_LOADS; i++) // seven in eight take 400 to 600 cycles, evenly
        results->dram_load_cycles[i] = i % 8 ? 400 + 200 * i / TIMED_LOADS : 900;

    const struct machine machine = timings_of(peaks);
    CHECK_NEAR(machine.dram_write_share, 0.5, 1e-9);
    CHECK_NEAR(machine.dram_turn_share, 0.75, 1e-9);
    CHECK_NEAR(machine.dram_atom_bytes, 32, 0);
    CHECK_NEAR(machine.dram_row_bytes, 24, 1e-9);
    CHECK_NEAR(machine.l2_write_lines_per_cycle, 1.0 / 3, 1e-9);
    CHECK_NEAR(machine.l2_write_sectors_per_cycle, 0.5, 1e-9);
    CHECK_NEAR(machine.l2_partial_sectors_per_cycle, 1, 1e-9);
    CHECK_NEAR(machine.dram_latency, 500, 1);
    CHECK_NEAR(machine.latency_spread, 0.2, 0.002);
    CHECK_NEAR(machine.dram_tail_share, 0.125, 0);
    CHECK_NEAR(machine.dram_tail_latency, 400, 1);
    CHECK_NEAR(machine.mma_share, NOT_MEASURED, 0);
}
