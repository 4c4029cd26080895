// Predicted times in `grade` and `count`, and the model against times that a GPU measured.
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
}

TEST(a_prediction_follows_the_card_and_not_the_seed) {
    const char *source = triad_source("", "LAUNCH(plain);");
    json_t *h100 = prediction_in(grade_on("H100", "1", source));
    REQUIRE(json_is_object(h100));
    CHECK(json_equal(h100, prediction_in(grade_on("H100", "2", source))));
    CHECK(number_at(h100, "ratio_low") < number_at(h100, "ratio") &&
          number_at(h100, "ratio") < number_at(h100, "ratio_high"));
    json_t *t4 = prediction_in(grade_on("t4", "1", source));
    CHECK_TEXT(text_at(t4, "card"), "T4");
    CHECK_TEXT(text_at(t4, "bound"), "dram");
    const double t4_gbs = number_at(t4, "bytes") / number_at(t4, "time_ms") / 1e6;
    CHECK(t4_gbs > 200 && t4_gbs < 320);
    check_refused(grade_on("K40c", "1", source), "older than sm_75");
}

TEST(host_code_that_crashes_only_at_the_timed_size_loses_only_its_prediction) {
    const struct run run = grade_on(
        "H100", "1", triad_source("", "if (n > 1 << 26) __builtin_trap(); LAUNCH(plain);"));
    CHECK(json_is_true(at(run.json, "labs/0/correct")));
    CHECK(json_is_null(prediction_in(run)));
    CHECK_CONTAINS(text_at(run.json, "labs/0/tasks/0/why_no_prediction"), "at the timed size");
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
    enum { EVERY = 32 };
    REQUIRE(the_toolchain()); // this also finds the kit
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
