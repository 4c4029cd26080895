// The rows of `peaklab bench`, its oracles, and its reports.
#include <math.h>

#include "grader/bench/bench_report.h"
#include "grader/bench/cublas.h"
#include "grader/bench/half_gemm_spec.h"
#include "tests/support/run.h"

static const char *rows_chosen_by(const char *const *names) {
    g_autoptr(GString) chosen = g_string_new("");
    for (const struct record *record = records; record->rows[0].name; record++)
        for (const struct row *row = record->rows; row->name; row++)
            if (row_is_chosen(row, names))
                g_string_append_printf(chosen, "%s ", row->name);
    return format("%s", chosen->str);
}

#define CHOSEN_BY(...) rows_chosen_by((const char *[]){__VA_ARGS__, NULL})

TEST(a_name_chooses_its_row_or_else_its_family) {
    CHECK_TEXT(CHOSEN_BY("fma", "sum"), "fma-fp32 fma-fp64 fma-fp16 sum ");
    CHECK_TEXT(CHOSEN_BY("gemm-mma-4096"), "gemm-mma-4096 ");
    CHECK_TEXT(CHOSEN_BY("sgemm-40"), "");
    CHECK(!check_row_names((const char *[]){"sgemm-40", NULL}, NULL));
    CHECK(!check_row_names((const char *[]){"", NULL}, NULL));
}

TEST(a_products_name_gives_its_sizes_and_its_format) {
    for (const struct record *record = records; record->rows[0].name; record++) {
        for (const struct row *row = record->rows; row->name && strstr(row->name, "gemm"); row++) {
            const size_t m = row->size[SIZE_M], n = row->size[SIZE_N], k = row->size[SIZE_K];
            const char *sizes =
                m == n && n == k ? format("-%zu", m) : format("-%zux%zux%zu", m, n, k);
            const char *suffix =
                record->spec && row->size[SIZE_PRECISION] == PRECISION_FP16 ? "-fp16" : "";
            CHECK(g_str_has_suffix(row->name, format("%s%s", sizes, suffix)));
        }
    }
}

TEST(sums_in_fp32_are_within_the_tolerance_and_sums_of_rounded_factors_are_not) {
    enum { SIDE = 8, K = 32 };
    struct lab *lab = lab_named("11");
    const struct spec_task *spec = lab->tasks[0].spec;
    const struct spec_case shape = {"", {SIDE, SIDE, K}, .tests_precision = true};
    for (uint64_t key = 0; key < 20; key++) {
        const struct problem problem = problem_new(spec, &shape, key);
        int right = 0, right_in_11_bits = 0;
        for (size_t index = 0; index < (size_t)SIDE * SIDE; index++) {
            float sum = 0, coarse_sum = 0;
            for (size_t i = 0; i < K; i++) {
                const float a = (float)spec_read(&problem.call, 1, index / SIDE * K + i);
                const float b = (float)spec_read(&problem.call, 2, i * SIDE + index % SIDE);
                sum += a * b;
                coarse_sum += rintf(a * 2048) / 2048 * b;
            }
            const struct spec_answer answer = problem_answer(&problem, index);
            right += fabs(sum - answer.value) <= answer.tolerance;
            right_in_11_bits += fabs(coarse_sum - answer.value) <= answer.tolerance;
        }
        CHECK_INT(right, SIDE * SIDE);
        CHECK(right_in_11_bits < SIDE * SIDE / 4);
    }
    lab_free(lab);
}

TEST(a_missing_cublas_is_named) {
    struct toolchain toolchain = {.root = (char *)new_folder(), .major_version = 99};
    g_autoptr(GError) error = NULL;
    REQUIRE(!cublas_open(&toolchain, &error));
    CHECK_CONTAINS(error->message, "cuBLAS is not installed: libcublas.so.99");
}

static void add_row(struct bench_result *result, const char *name, struct row_result measured) {
    for (const struct record *record = records; record->rows[0].name; record++) {
        for (const struct row *row = record->rows; row->name; row++) {
            if (strcmp(row->name, name) != 0)
                continue;
            measured.row = row;
            static struct record wholes[4];
            struct record *whole = &wholes[result->record_count];
            *whole = *record;
            static struct lab *labs[4]; // each is kept until its record is replaced
            struct lab **lab = &labs[result->record_count];
            g_clear_pointer(lab, lab_free);
            if (record->lab) {
                *lab = lab_named(record->lab);
                record_take_task(whole, &(*lab)->tasks[0]);
            }
            result->records[result->record_count++] =
                (struct record_result){whole, .row_count = 1, .rows = {measured}};
        }
    }
}

// Made-up figures: a probe, a row with a target, one without, and one that was skipped.
static struct bench_result example(void) {
    static struct record_result room[4];
    struct bench_result result = {{.on_gpu = true, .card = "Ann's GPU", .toolkit = "13.0"},
                                  .records = room};
    add_row(&result, "tensor-int8",
            (struct row_result){.state = ROW_MEASURED,
                                .ratio.median = 0.5,
                                .rate = 5e14,
                                .peer_rate = 1e15,
                                .clock_mhz = 1500});
    add_row(&result, "triad",
            (struct row_result){.state = ROW_MEASURED,
                                .pairs = 21,
                                .ratio = {.median = 1.25, .low = 1.2, .high = 1.3},
                                .rate = 5e11,
                                .peer_rate = 4e11,
                                .clock_mhz = 1800});
    add_row(&result, "sgemm-1024",
            (struct row_result){.state = ROW_MEASURED,
                                .pairs = 21,
                                .ratio = {.median = 0.75, .low = 0.7, .high = 0.8},
                                .rate = 3e12,
                                .peer_rate = 4e12,
                                .clock_mhz = 1700});
    add_row(&result, "gemm-mma-1024", (struct row_result){.state = ROW_SKIPPED, .note = "no room"});
    return result;
}

TEST(the_json_has_every_row_and_no_figure_that_was_not_measured) {
    const struct bench_result result = example();
    json_t *json = json_of_bench(&result);
    CHECK_INT(number_at(json, "format"), 1);
    CHECK_TEXT(text_at(json, "device"), "Ann's GPU");
    CHECK_TEXT(text_at(json, "results/1/name"), "triad");
    CHECK_TEXT(text_at(json, "results/1/peer"), "cudaMemcpy");
    CHECK_NEAR(number_at(json, "results/1/ratio"), 1.25, 0);
    CHECK(json_is_null(at(json, "results/0/ratio_low")));
    CHECK(json_is_null(at(json, "results/2/target")));
    CHECK_TEXT(text_at(json, "results/3/note"), "no room");
    CHECK(json_is_null(at(json, "results/3/ratio")));
    json_decref(json);
}

static bool write_files(const struct bench_result *result, const char *folder, GError **error) {
    FILE *report = tmpfile();
    REQUIRE(report);
    const bool ok = write_bench_files(result, folder, report, error);
    fclose(report);
    return ok;
}

TEST(the_table_and_the_csv_hold_the_measured_rows) {
    const struct bench_result result = example();
    const char *folder = format("%s/new", new_folder());
    REQUIRE(write_files(&result, folder, NULL));
    const char *table = read_file(format("%s/bench.md", folder));
    CHECK_CONTAINS(table, "Ann's GPU, CUDA 13.0");
    CHECK(g_str_has_suffix(
        table,
        "| `tensor-int8` | 500.0 TOPS | peak | 1000.0 | **0.500** |  | 1500 | 0.98 |\n"
        "| `triad` | 500 GB/s | cudaMemcpy | 400 | **1.250** | 1.200 to 1.300 | 1800 | 1.01 |\n"
        "| `sgemm-1024` | 3.00 TFLOPS | cuBLAS | 4.00 | **0.750** | 0.700 to 0.800 | 1700 |  |\n"));
    CHECK_TEXT(read_file(format("%s/bench.csv", folder)),
               "name,peer,ratio,low,high,target,rate,peer_rate,clock_mhz,kernel\n"
               "tensor-int8,peak,0.5,,,0.98,5e+14,1e+15,1500,1\n"
               "triad,cudaMemcpy,1.25,1.2,1.3,1.01,5e+11,4e+11,1800,2\n"
               "sgemm-1024,cuBLAS,0.75,0.7,0.8,,3e+12,4e+12,1700,3\n");
}

TEST_UNLESS(the_plot_names_each_bar_even_if_it_is_the_only_one, lacks_gnuplot) {
    const struct bench_result all = example();
    const char *const labels[] = {"0.500 × peak", "1.250 × cudaMemcpy", "0.750 × cuBLAS"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        const struct bench_result one = {all.conditions, 1, .records = &all.records[i]};
        const char *folder = new_folder();
        REQUIRE(write_files(&one, folder, NULL));
        const char *svg = read_file(format("%s/bench.svg", folder));
        CHECK_CONTAINS(svg, labels[i]);
        CHECK_CONTAINS(svg, all.records[i].rows[0].row->name);
    }
}

TEST_UNLESS(the_longest_name_stays_clear_of_the_edge_of_the_plot, lacks_gnuplot) {
    const char *longest = "";
    for (const struct record *record = records; record->rows[0].name; record++)
        for (const struct row *row = record->rows; row->name; row++)
            if (strlen(row->name) > strlen(longest))
                longest = row->name;
    struct bench_result result = example();
    result.record_count = 0;
    add_row(&result, longest, (struct row_result){.state = ROW_MEASURED, .ratio.median = 1});
    const char *folder = new_folder();
    REQUIRE(write_files(&result, folder, NULL));

    const char *print_darkest_of_first_columns =
        "set table 'pixels'; plot 'bench.png' binary filetype=png every ::0::7 with rgbimage; "
        "unset table; stats 'pixels' using 3 nooutput; set print '-'; print int(STATS_min)";
    const char *const argv[] = {"gnuplot", "-e", print_darkest_of_first_columns, NULL};
    CHECK_TEXT(run_program(folder, NULL, argv).out, "255\n");
}

TEST(a_run_that_measured_nothing_leaves_the_old_files) {
    const struct bench_result all = example();
    const struct bench_result skipped = {all.conditions, 1, .records = &all.records[3]};
    const char *folder = new_folder();
    const char *table = write_file(folder, "bench.md", "old");
    CHECK(!write_files(&skipped, folder, NULL));
    CHECK_TEXT(read_file(table), "old");
}
