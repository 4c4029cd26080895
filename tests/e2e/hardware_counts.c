// The simulator's counts are those of Nsight Compute, but for the differences listed here, which
// docs/agreement.md explains.
#include <string.h>

#include "common/text.h"
#include "tests/e2e/hardware.h"

// What the PTX asks for, worked out from the source, where the hardware ran something else.
static const struct difference {
    const char *launch;
    const char *column;
    int64_t count;
} differences[] = {
    {"array_of_structs", "fp32", 4096 * (5 + 1)},    // a square root is 1
    {"divide", "fp32", 1024},                        // and so is a division
    {"softmax", "fp32", 3968 + 128 * (2 + 1) - 128}, // 2 ex2 and a div, which had a mul
    {"layer_norm", "fp32", 4096 + 256},              // a rsqrt a thread
    {"n_body", "fp32", 917504 + 256 * 256},          // a rsqrt a pair
    {"dot_shuffled", "fp32", 38456 + 6 * 31},        // the last addition, in all lanes
    {"sparse_matvec", "global_load_sectors", 17690}, // as counted: ptxas regroups the loads
};

static int64_t count_of(const json_t *launch, const char *column) {
    const json_t *count = json_object_get(json_object_get(launch, "flops"), column);
    if (!count)
        count = json_object_get(launch, column);
    REQUIRE(json_is_integer(count));
    return json_integer_value(count);
}

typedef int64_t expectation(const char *launch, const char *column, const char *recorded);

static int64_t as_recorded(G_GNUC_UNUSED const char *launch, G_GNUC_UNUSED const char *column,
                           const char *recorded) {
    return g_ascii_strtoll(recorded, NULL, 10);
}

static int64_t with_differences(const char *launch, const char *column, const char *recorded) {
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (strcmp(differences[i].launch, launch) == 0 &&
            strcmp(differences[i].column, column) == 0)
            return differences[i].count;
    // ptxas also uses fp16 instructions to load constants.
    if (strcmp(column, "fp16") == 0 && !g_str_has_prefix(launch, "axpy_"))
        return 0;
    return as_recorded(launch, column, recorded);
}

static void check_counts(const char *program, const char *path, expectation *expected_count) {
    const json_t *launches = at(simulated(program).json, "launches");
    g_auto(GStrv) rows = lines_of(read_file(path));
    g_auto(GStrv) columns = g_strsplit(rows[0], ",", -1);
    CHECK_INT(json_array_size(launches), g_strv_length(rows) - 1);
    for (size_t row = 1; rows[row] && row <= json_array_size(launches); row++) {
        g_auto(GStrv) cells = g_strsplit(rows[row], ",", -1);
        REQUIRE(g_strv_length(cells) == g_strv_length(columns));
        for (size_t i = 1; columns[i]; i++) {
            const char *name = format("%s of %s", columns[i], cells[0]);
            test_int(count_of(json_array_get(launches, row - 1), columns[i]),
                     expected_count(cells[0], columns[i], cells[i]), name, path, (int)row + 1);
        }
    }
}

TEST(whole_kernels) {
    check_counts("kernels", HARDWARE "recorded/kernels.csv", with_differences);
}

// A cell is empty for 0, and where the two differ it has the profiler's count in brackets.
static const char *table_row(GStrv columns, const char *recorded) {
    g_auto(GStrv) cells = g_strsplit(recorded, ",", -1);
    const char *row = format("| %s |", cells[0]);
    for (size_t i = 1; columns[i]; i++) {
        const int64_t ours = with_differences(cells[0], columns[i], cells[i]);
        const int64_t theirs = as_recorded(cells[0], columns[i], cells[i]);
        const struct short_text count = text_count((double)ours);
        if (ours != theirs)
            row = format("%s **%s** (%s) |", row, count.text, text_count((double)theirs).text);
        else
            row = ours ? format("%s %s |", row, count.text) : format("%s |", row);
    }
    return row;
}

TEST(the_manual_gives_these_counts) {
    g_auto(GStrv) rows = lines_of(read_file(HARDWARE "recorded/kernels.csv"));
    g_auto(GStrv) columns = g_strsplit(rows[0], ",", -1);
    for (size_t row = 1; rows[row]; row++)
        check_agreement_has(table_row(columns, rows[row]));
}

TEST(patterns_of_shared_access) {
    check_counts("banks", HARDWARE "recorded/banks.csv", as_recorded);
}

TEST(the_sample_program_prints_and_counts_as_recorded) {
    CHECK_TEXT(simulated("sample/kernels").out, read_file(HARDWARE "sample/output.txt"));
    check_counts("sample/kernels", HARDWARE "sample/counts.csv", as_recorded);
}

// The last column is bank conflicts. That counter also takes in the odd pass that is lost to
// another warp's access: 8,193 and 8,194 have been seen for 8,192.
static void check_same_counts(const char *got, const char *recorded) {
    const char *got_last = strrchr(got, ','), *recorded_last = strrchr(recorded, ',');
    REQUIRE(got_last && recorded_last);
    CHECK_TEXT(format("%.*s", (int)(got_last - got), got),
               format("%.*s", (int)(recorded_last - recorded), recorded));
    const int64_t conflicts = g_ascii_strtoll(recorded_last + 1, NULL, 10);
    const int64_t extra = g_ascii_strtoll(got_last + 1, NULL, 10) - conflicts;
    test_check(extra >= 0 && extra <= conflicts / 1000, got, __FILE__, __LINE__);
}

TEST_UNLESS(nsight_compute_gives_the_recordings, lacks_profiler) {
    const char *folder = record_again("counts");
    g_auto(GStrv) got = lines_of(read_file(format("%s/kernels.csv", folder)));
    g_auto(GStrv) recorded = lines_of(read_file(HARDWARE "recorded/kernels.csv"));
    REQUIRE(g_strv_length(got) == g_strv_length(recorded));
    for (size_t row = 0; got[row]; row++)
        check_same_counts(got[row], recorded[row]);
    check_same_recording(folder, "banks.csv");
}
