// Predicted times in `grade` and `count`, and the model against times that a GPU measured.
#include "common/text.h"
#include "grader/toolchain/kit.h"
#include "tests/e2e/triad.h"
#include "tests/prediction/corpus.h"

static struct run grade_on(const char *card, const char *seed, const char *source) {
    return PEAKLAB("grade", "05", "--file", write_file(NULL, "triad.cu", source), "--backend",
                   "sim", "--card", card, "--seed", seed, "--json", json_path());
}

static json_t *prediction_in(struct run run) {
    return at(run.json, "labs/0/tasks/0/predicted");
}

TEST(one_warp_for_the_whole_array_is_predicted_to_leave_the_card_idle) {
    const struct run run = grade_on(
        "H100", "1",
        triad_source(
            "__global__ void one(float *a, const float *b, const float *c, float s, size_t n) {"
            " for (size_t i = threadIdx.x; i < n; i += 32) a[i] = b[i] + s * c[i]; }\n",
            "one<<<1, 32>>>(a, b, c, s, n);"));
    json_t *predicted = prediction_in(run);
    CHECK(number_at(predicted, "ratio") > 1e-5 && number_at(predicted, "ratio_high") < 0.005);
    CHECK_TEXT(text_at(predicted, "bound"), "idle-sms");
    CHECK_CONTAINS(run.out, "limited by SMs that get no block");
    CHECK_TEXT(text_at(run.json, "labs/0/findings/0/code"), "low-parallelism");
    CHECK_NEAR(number_at(run.json, "labs/0/points"), 0, 0);
}

static json_t *efficiency_in(struct run run) {
    return at(run.json, "labs/0/tasks/0/efficiency");
}

TEST(a_prediction_follows_the_card_and_not_the_seed_and_the_mark_follows_neither) {
    const char *source = triad_source("", "LAUNCH(plain);");
    const struct run on_h100 = grade_on("H100", "1", source), on_t4 = grade_on("t4", "2", source);
    CHECK_TEXT(text_at(efficiency_in(on_t4), "card"), "H100");
    CHECK(json_equal(efficiency_in(on_h100), efficiency_in(on_t4)));
    json_t *h100 = prediction_in(on_h100);
    REQUIRE(json_is_object(h100));
    CHECK(number_at(h100, "ratio_low") < number_at(h100, "ratio") &&
          number_at(h100, "ratio") < number_at(h100, "ratio_high"));
    json_t *t4 = prediction_in(on_t4);
    CHECK_TEXT(text_at(t4, "card"), "T4");
    CHECK_TEXT(text_at(t4, "bound"), "dram");
    const double t4_gbs = number_at(t4, "bytes") / number_at(t4, "time_ms") / 1e6;
    CHECK(t4_gbs > 200 && t4_gbs < 320);
    check_refused(grade_on("K40c", "1", source), "older than sm_75");
}

TEST(saved_timings_change_the_prediction_that_is_shown_and_not_the_mark) {
    const char *timings = write_file(NULL, "timings.ini", "[H100]\nblock_start_cycles = 2000\n");
    const char *path = write_file(NULL, "triad.cu", triad_source("", "LAUNCH(plain);"));
    const struct run run =
        run_program(NULL, format("PEAKLAB_TIMINGS=%s", timings),
                    (const char *[]){"peaklab", "grade", "05", "--file", path, "--backend", "sim",
                                     "--card", "H100", "--json", json_path(), NULL});
    // The reference has a quarter as many blocks.
    CHECK_NEAR(number_at(prediction_in(run), "ratio"), 0.25, 0.02);
    CHECK(number_at(efficiency_in(run), "ratio") > 0.7);
}

static const char *marking_card(const char *lab, const char *path, const char *card) {
    const char *course = write_file(NULL, "course.ini", format("[course]\ncard = %s\n", card));
    return text_at(efficiency_in(PEAKLAB("grade", lab, "--file", path, "--course", course,
                                         "--backend", "sim", "--json", json_path())),
                   "card");
}

// A T4's SM has half the fp32 lanes, so lab 04's starter fills twice the share of them.
TEST(a_course_marks_for_its_card_unless_the_starter_would_earn_points_there) {
    CHECK_TEXT(marking_card("07", "solutions/07-reduction/sum.cu", "a100"), "A100");
    CHECK_TEXT(marking_card("04", "labs/04-fma-peak/fma_fp32.cu", "t4"), "H100");
}

TEST(host_code_that_fails_only_at_the_timed_size_is_wrong) {
    const struct graded graded =
        grade_triad(triad_source("", "if (n > 1 << 26) __builtin_trap(); LAUNCH(plain);"));
    CHECK_NO_MARKS(graded, "crashed");
    CHECK_CONTAINS(graded.message, "n = 268435456");
}

TEST(a_kernel_that_faults_only_at_the_timed_size_is_wrong) {
    CHECK_NO_MARKS(
        grade_triad(triad_with_statement("", "if (n > 1 << 26) __trap(); a[i] = b[i] + s * c[i];")),
        "crashed");
}

// Blocks of one warp reach a fifth of the reference's speed, and this grid covers 1/128 of n. The
// fill hides that from the check of large cases.
TEST(work_that_is_left_out_at_the_timed_size_earns_nothing_more) {
    const struct graded graded = grade_triad(triad_source(
        "__global__ void warps(float *a, const float *b, const float *c, float s, size_t n) {"
        " size_t i = blockIdx.x * 32ULL + threadIdx.x; if (i < n) a[i] = b[i] + s * c[i]; }\n",
        "cudaMemset(a, 0, 4 * n); warps<<<n < 65535 * 32 ? (n + 31) / 32 : 65535, 32>>>(a, b, c, "
        "s, n);"));
    CHECK(number_at(efficiency_in(graded.run), "ratio") < 1);
    CHECK_TEXT(text_at(graded.lab, "findings/0/code"), "too-fast");
}

// Only the first launches are sampled, and those are the smallest.
TEST(launches_that_share_a_sample_are_scaled_to_their_own_grids) {
    const struct graded graded = grade_triad(triad_source(
        "",
        "for (size_t at = 0, size = 65536; at < n; at += size, size += 65536)"
        " plain<<<size / 256, 256>>>(a + at, b + at, c + at, s, n - at < size ? n - at : size);"));
    // 91 launches add about 0.2 ms to the 1.2 ms of one.
    CHECK_NEAR(number_at(prediction_in(graded.run), "time_ms"), 1.5, 0.25);
}

// The copy moves 8 bytes an element beside the kernel's 12, so leaving it out gains 20 / 12.
TEST(a_copy_costs_points_and_its_finding_states_the_gain) {
    const struct graded graded = grade_triad(triad_source(
        "", "cudaMemcpy(a, b, 4 * n, cudaMemcpyDeviceToDevice); b = a; LAUNCH(plain);"));
    CHECK_TEXT(text_at(graded.lab, "findings/0/code"), "unfused");
    CHECK_CONTAINS(graded.message, "Predicted gain from this fix alone");
    CHECK_NEAR(number_at(prediction_in(graded.run), "best_fix_speedup"), 20.0 / 12, 0.2);
    CHECK(number_at(graded.lab, "points") < 45);
}

TEST(many_short_launches_are_named) {
    const struct graded graded =
        grade_triad(triad_source("", "for (size_t at = 0; at < n; at += 1 << 20)"
                                     " plain<<<4096, 256>>>(a + at, b + at, c + at, s, n - at);"));
    CHECK_TEXT(text_at(graded.lab, "findings/0/code"), "many-launches");
    CHECK_CONTAINS(graded.message, "256 launches");
}

TEST(a_load_that_a_loop_repeats_is_named) {
    g_autofree char *source =
        text_read("tests/prediction/tuned_on/08-roofline/polynomial/tested_inside.cu", NULL);
    const struct run run =
        PEAKLAB("grade", "08", "--file", write_file(NULL, "polynomial.cu", source), "--backend",
                "sim", "--json", json_path());
    CHECK_TEXT(text_at(run.json, "labs/0/findings/0/code"), "repeated-load");
}

TEST(a_sample_counts_a_huge_launch_and_the_programs_timer_reads_the_predicted_time) {
    const char *path = write_file(
        NULL, "scale.cu",
        "#include <cstdio>\n"
        "__global__ void scale(float *x) { x[blockIdx.x * 256ULL + threadIdx.x] *= 3; }\n"
        "int main() { float *x, ms; cudaMalloc(&x, 1 << 30);\n"
        " cudaEvent_t start, stop; cudaEventCreate(&start); cudaEventCreate(&stop);\n"
        " for (int i = 0; i < 500; i++) scale<<<1 << 20, 256>>>(x); // keeps the host ahead\n"
        " cudaEventRecord(start); scale<<<1 << 20, 256>>>(x); cudaEventRecord(stop);\n"
        " cudaEventSynchronize(stop); cudaEventElapsedTime(&ms, start, stop);\n"
        " printf(\"%g\", ms); return 1; }\n");
    const struct run run = PEAKLAB("count", path, "--sample", "--json", json_path());
    CHECK_INT(run.status, 0);
    json_t *launch = at(run.json, "launches/0");
    CHECK(json_is_true(at(launch, "sampled")));
    CHECK_NEAR(number_at(launch, "flops/fp32"), 1 << 28, 0);
    const double time_ms = number_at(launch, "predicted/time_ms");
    CHECK(time_ms > 2.0 * (1 << 30) / 3352e6); // the H100's listed bandwidth
    CHECK_NEAR(g_ascii_strtod(run.out, NULL), time_ms, 0.05 * time_ms);
    CHECK_CONTAINS(run.err, "Only a sample of 501 launches ran");
}

// A warp issues 6,000 FMAs, and each of an H100's 528 schedulers gets 64 warps at 1,980 MHz.
TEST(a_long_stretch_of_straight_code_is_not_left_out) {
    const char *path = write_file(
        NULL, "long.cu",
        "__global__ void chain(float *x) { float v = x[threadIdx.x]; if (v < 0) return;\n"
        "#pragma unroll\n for (int i = 0; i < 6000; i++) v = v * v + 0.25f;\n x[threadIdx.x] = v; "
        "}\n"
        "int main() { float *x; cudaMalloc(&x, 1024); cudaMemset(x, 0, 1024); chain<<<132 * 32, "
        "256>>>(x); }\n");
    const struct run run = PEAKLAB("count", path, "--sample", "--json", json_path());
    CHECK_NEAR(number_at(run.json, "launches/0/predicted/time_ms"), 6000 * 64 / 1980e3, 0.02);
}

// An H200 took 33 cycles for a warp's copy of one word, and 8.8 for a copy of four words.
TEST(lanes_that_copy_the_same_word_are_served_in_turn) {
    const char *path = write_file(
        NULL, "copies.cu",
        "#include <cuda_pipeline.h>\n"
        "__global__ void copy(const int *in, int sharers) { __shared__ int tile[512];\n"
        "  for (int i = 0; i < 512; i++) {\n"
        "    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x / sharers], 4);\n"
        "    if (i % 8 == 7) { __pipeline_commit(); __pipeline_wait_prior(2); } }\n"
        "  __pipeline_wait_prior(0); }\n"
        "int main() { int *in; cudaMalloc(&in, 4096); cudaMemset(in, 0, 4096);\n"
        "  copy<<<132, 512>>>(in, 32); copy<<<132, 512>>>(in, 8); }\n");
    const struct run run = PEAKLAB("count", path, "--sample", "--json", json_path());
    const double requests_per_ms = 1980e3 / (512 * 16);
    CHECK_NEAR(number_at(run.json, "launches/0/predicted/time_ms") * requests_per_ms, 33, 3);
    CHECK_NEAR(number_at(run.json, "launches/1/predicted/time_ms") * requests_per_ms, 8.8, 1.5);
}

TEST(the_sample_before_a_launch_leaves_memory_the_kernels_heap_and_the_output_as_they_were) {
    const char *path = write_file(
        NULL, "heap.cu",
        "#include <cstdio>\n"
        "__device__ int *kept, calls;\n"
        "__global__ void take() { kept = (int *)malloc(5 << 20); *kept = 7 + atomicAdd(&calls, 1); "
        "}\n"
        "__global__ void give() { printf(\"%d %d\", *kept, calls); free(kept); }\n"
        "int main() { take<<<1, 1>>>(); give<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n");
    const struct run run = PEAKLAB("count", path, "--json", json_path());
    CHECK_INT(run.status, 0);
    CHECK_TEXT(run.out, "7 1"); // the kernels' heap has 8 MiB, so two allocations would not fit
    CHECK(json_is_object(at(run.json, "launches/0/predicted")));
}

// This guards against a change that breaks the model. These kernels were used in tuning, so their
// error is no measure of the model: docs/prediction.md has that.
TEST(the_model_stays_near_a_sample_of_the_recorded_times) {
    enum { EVERY = 70 };
    REQUIRE(the_toolchain() && new_folder()); // these find the kit, and make the scratch folder
    struct card card;
    g_autoptr(GArray) all = corpus_read(&card, "tests/prediction/measured-h100.csv",
                                        (const char *[]){"tuned_on/0", "tuned_on/1", NULL}, NULL);
    REQUIRE(all);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct corpus_row));
    for (guint i = 0; i < all->len; i += EVERY)
        g_array_append_val(rows, g_array_index(all, struct corpus_row, i));
    REQUIRE(corpus_predict(rows, &card, NULL));
    const struct corpus_errors errors = corpus_errors_of(rows, false);
    CHECK(errors.count >= 6);
    CHECK_NEAR(errors.mean, 0, 0.15);
}

// The rows that an SM works on would just fit its L1, but for the results that it stores meanwhile.
TEST(stores_evict_the_rows_that_a_kernel_reads_again) {
    REQUIRE(the_toolchain() && new_folder());
    struct card card;
    g_autoptr(GArray) rows =
        corpus_read(&card, "tests/prediction/measured-h100.csv",
                    (const char *[]){"three_passesILi32EEvPfPKfi 4096x1x1", NULL}, NULL);
    REQUIRE(rows && rows->len == 1 && corpus_predict(rows, &card, NULL));
    const struct corpus_row *row = (const void *)rows->data;
    CHECK_NEAR(row->predicted_s / row->time_s, 1, 0.2);
}

// ptxas moves this answer's tests of `n` out of its loop. An H100 measured 0.21 of the reference.
TEST(a_loop_whose_tests_the_compiler_has_moved_out_is_still_followed) {
    REQUIRE(the_toolchain() && new_folder());
    struct card card;
    g_autoptr(GArray) rows =
        corpus_read(&card, "tests/prediction/measured-h100.csv",
                    (const char *[]){"tested_inside.cu\",\"THREADS=32", NULL}, NULL);
    REQUIRE(rows && rows->len == 1 && corpus_predict(rows, &card, NULL));
    const struct corpus_row *row = (const void *)rows->data;
    CHECK(row->predicted_s > row->time_s / 2 && row->efficiency_share == 0);
}

// Each of these answers measured well under the reference on an H100.
TEST(a_slow_answers_first_finding_says_what_to_change) {
    static const struct {
        const char *answer, *code, *words;
    } cases[] = {
        // One wave of blocks fills the card, and ends unevenly.
        {"slabs.cu\",\"THREADS=512 BLOCKS=528", "low-parallelism", "Launch more blocks"},
        {"pairs.cu\",\"CHAINS=4 ON_HOST=0", "instruction-overhead", "on the host"},
        // Larger blocks alone made this one slower.
        {"by_output.cu\",\"WIDE=32 HIGH=4", "uncoalesced", "second part: give each block"},
        // It has 8 points a thread, and the reference has 32.
        {"loaded_by_few.cu\",\"THREADS=256 POINTS=8", "instruction-overhead",
         "about 4 times as many results"},
        // With the larger patch and no limit on registers, this one became slower.
        {"thread_copies_row.cu\",\"PATCH=4", "few-results", "__launch_bounds__(256, 2)"},
        // With the row in shared memory and still one warp in a block, this one became slower.
        {"first_packs_kept.cu\",\"THREADS=32 ", "no-reuse", "in blocks of about 512"},
        // With only its load coalesced, and not its store, this one was no faster.
        {"scan_then_add.cu\",\"THREADS=256", "uncoalesced", "must also change line 66"},
    };
    REQUIRE(the_toolchain() && new_folder());
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct card card;
        g_autoptr(GArray) rows = corpus_read(&card, "tests/prediction/measured-h100.csv",
                                             (const char *[]){cases[i].answer, NULL}, NULL);
        REQUIRE(rows && rows->len == 1 && corpus_predict(rows, &card, NULL));
        const struct corpus_row *row = (const void *)rows->data;
        CHECK_TEXT(row->advice, cases[i].code);
        CHECK_CONTAINS(row->advice_text, cases[i].words);
    }
}

// The online softmax reads each row twice, so reading it once can gain up to 3 / 2.
TEST(a_kernel_that_reads_from_dram_twice_is_told_so_first) {
    const char *steps = read_file("tests/prediction/steps/15-softmax/softmax/steps.cu");
    const char *file = write_file(NULL, "softmax.cu", format("#define STEP 2\n%s", steps));
    const struct run run =
        PEAKLAB("grade", "15", "--file", file, "--backend", "sim", "--json", json_path());
    CHECK_TEXT(text_at(run.json, "labs/0/findings/0/code"), "no-reuse");
    const char *message = text_at(run.json, "labs/0/findings/0/message");
    CHECK(text_matches("about 1\\.[345] times the speed", message) && !strstr(message, "tile"));
}

// Both answers poll with an atomic. Only the first publishes a tile's total before it waits.
TEST(blocks_that_publish_nothing_before_they_wait_form_a_chain) {
    const char *look_back = read_file("tests/answers/16-histogram-and-scan/scan/volatile_sums.cu");
    g_autofree char *chain =
        text_replace("(?s)states\\[tile\\]\\.total = .*?HAS_TOTAL\\);", look_back, "");
    const char *const sources[] = {look_back, chain};
    for (int is_chain = 0; is_chain < 2; is_chain++) {
        const struct run run =
            PEAKLAB("grade", "16", "--file", write_file(NULL, "scan.cu", sources[is_chain]),
                    "--backend", "sim", "--json", json_path());
        CHECK(json_is_true(at(run.json, "labs/0/correct")));
        CHECK_INT(strstr(text_at(run.json, "labs/0/findings/0/message"), "one after another") !=
                      NULL,
                  is_chain);
    }
}

// These measure 0.13 and 0.31 of the reference, although they move the same bytes as it does.
TEST(a_look_back_with_fences_and_small_tiles_is_predicted_to_be_slow) {
    REQUIRE(the_toolchain() && new_folder());
    struct card card;
    g_autoptr(GArray) rows = corpus_read(&card, "tests/prediction/measured-h100.csv",
                                         (const char *[]){"PACKED=0 THREADS=", NULL}, NULL);
    REQUIRE(rows && rows->len == 2 && corpus_predict(rows, &card, NULL));
    CHECK_NEAR(corpus_errors_of(rows, false).mean, 0, 0.2);
    for (guint i = 0; i < rows->len; i++)
        CHECK_CONTAINS(g_array_index(rows, struct corpus_row, i).advice_text, "look-back");
}

TEST(each_form_of_single_pass_scan_is_predicted_near_its_measured_time) {
    static const struct {
        const char *variant, *advice;
    } cases[] = {
        // Its counter lies 2 MiB after the first tile's state, which is one word in folded memory.
        {"THREADS=128 ROWS=2 LOOKERS=32 STATE=0\"", "32 bytes or more"},
        {"THREADS=512 ROWS=4 LOOKERS=0 STATE=3\"", "Let one warp do it"},
        // These blocks or warps stay, and take tile after tile.
        {"ROWS=2 LOOKERS=0 STATE=2 TURNS=1", "needs no fence"},
        {"ROWS=8 LOOKERS=1 STATE=0 TURNS=1 SM_BLOCKS=8 OWNER=32", "a whole block own a tile"},
        {"ROWS=8 LOOKERS=32 STATE=2 TURNS=2", "needs no fence"},
        {"STATE=3 SERIAL=1 TURNS=1", "one after another"},
    };
    REQUIRE(the_toolchain() && new_folder());
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct card card;
        g_autoptr(GArray) rows = corpus_read(&card, "tests/prediction/measured-h100.csv",
                                             (const char *[]){cases[i].variant, NULL}, NULL);
        REQUIRE(rows && rows->len == 1 && corpus_predict(rows, &card, NULL));
        const struct corpus_row *row = (const void *)rows->data;
        CHECK_NEAR(row->predicted_s / row->time_s, 1, 0.3);
        CHECK(row->efficiency_share < 1);
        CHECK_CONTAINS(row->advice_text, cases[i].advice);
    }
}

// The 528 blocks stay, and take tile after tile. They move the same bytes as the reference.
TEST(a_look_back_in_a_work_queue_does_not_wait_for_blocks_outside_the_sample) {
    const char *source = format(
        "#define THREADS 256\n#define ROWS 4\n#define BLOCKS 528\n%s",
        read_file("tests/prediction/tuned_on/16-histogram-and-scan/scan/look_back_packed_rows.cu"));
    const struct run run = PEAKLAB("grade", "16", "--file", write_file(NULL, "scan.cu", source),
                                   "--backend", "sim", "--json", json_path());
    CHECK_NEAR(number_at(prediction_in(run), "ratio"), 1, 0.3);
}

// In the largest checked case, about a thousand blocks wait while the last ones start and end.
TEST(a_card_full_of_waiting_blocks_does_not_use_up_a_right_answers_budget) {
    const char *source = format(
        "#define THREADS 128\n#define OWNER 32\n#define ROWS 8\n#define LOOKERS 1\n"
        "#define TURNS 2\n#define SM_BLOCKS 8\n%s",
        read_file("tests/prediction/tuned_on/16-histogram-and-scan/scan/look_back_forms.cu"));
    const struct run run = PEAKLAB("grade", "16", "--file", write_file(NULL, "scan.cu", source),
                                   "--backend", "sim", "--json", json_path());
    CHECK(json_is_true(at(run.json, "labs/0/correct")));
}

// `make bench-prediction` checks the steps of every lab.
TEST(each_step_of_a_handout_that_is_faster_earns_more) {
    REQUIRE(the_toolchain() && new_folder());
    struct card card;
    g_autoptr(GArray) rows = corpus_read(&card, "tests/prediction/measured-h200.csv",
                                         (const char *[]){"steps/06", NULL}, NULL);
    REQUIRE(rows && rows->len == 4 && kit_card(&card, NULL, NULL));
    REQUIRE(corpus_predict(rows, &card, NULL));
    CHECK_INT(corpus_count_unrewarded_steps(rows), 0);
    CHECK(g_array_index(rows, struct corpus_row, 0).efficiency_share > 0);
    CHECK(g_array_index(rows, struct corpus_row, 3).efficiency_share == 1);
}
