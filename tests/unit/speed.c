// From timings to a verdict on speed.
#include "grader/grading/result/samples.h"
#include "tests/support/test.h"

static const struct rubric rubric = {.tolerance = 0.1, .floor_ratio = 0.5, .unit = UNIT_GBS};
// The roof is 1 ms: 10^9 bytes at 1000 GB/s.
static const struct card card = {.sm_count = 1, .bandwidth_gbs = 1000};
static const struct work work = {.bytes = 1e9};

static double uniform(uint64_t key, uint64_t index) {
    return (double)(random_bits(key, index) >> 11) * 0x1p-53;
}

TEST(the_interval_holds_the_true_median_95_times_in_100) {
    const size_t counts[] = {6, 11, 40};
    for (size_t c = 0; c < G_N_ELEMENTS(counts); c++) {
        int held = 0;
        for (uint64_t running = 0; running < 2000; running++) {
            double samples[40];
            for (size_t i = 0; i < counts[c]; i++)
                samples[i] = 1 / uniform(running, i); // a long tail, and a median of 2
            const struct estimate estimate = estimate_median(samples, counts[c]);
            held += estimate.low <= 2 && 2 <= estimate.high;
        }
        CHECK(held >= 1880 && held < 2000);
    }
}

TEST(one_wild_sample_in_eleven_moves_neither_the_median_nor_its_interval) {
    const struct estimate estimate =
        estimate_median((double[]){5, 1, 4, 2, 3, 1e9, 6, 7, 8, 9, 10}, 11);
    CHECK_NEAR(estimate.median, 6, 0);
    CHECK_NEAR(estimate.high, 10, 0);
}

// Samples as the grader does, from a kernel whose time is off by up to `noise` of itself.
static struct task_result *time_fake(double time_s, double reference_time_s, double noise) {
    struct samples samples = {0};
    double elapsed_s = 0;
    do {
        const int i = samples.pairs++;
        samples.time_s[i] = time_s * (1 + noise * (i % 2 ? 1 : -1) * uniform(5, i));
        samples.reference_time_s[i] = reference_time_s;
        samples.clock_mhz[i] = 1500;
        elapsed_s += samples.time_s[i] + reference_time_s;
    } while (!samples_suffice(&samples, &rubric, elapsed_s));
    struct task_result *result = g_new0(struct task_result, 1);
    result->rubric = rubric;
    judge_speed(result, &samples, &work, &card);
    return result;
}

TEST(a_steady_kernel_takes_eleven_pairs) {
    g_autofree struct task_result *result = time_fake(1.25e-3, 1.2e-3, 0.002);
    CHECK_INT(result->speed.pairs, 11);
    CHECK_INT(result->speed.state, SPEED_MEASURED);
    CHECK_NEAR(result->speed.ratio.median, 0.96, 0.002);
    CHECK_NEAR(speed_rate(result, result->speed.time_s), 800, 2);
    CHECK_NEAR(result->speed.roof_share, 0.8, 0.002);
    CHECK_INT(result->findings.count, 0);
}

TEST(a_very_slow_kernel_does_not_hold_the_gpu_for_long) {
    g_autofree struct task_result *result = time_fake(0.8, 1.2e-3, 0.002);
    CHECK_INT(result->speed.pairs, 3);
    CHECK(findings_have(&result->findings, FINDING_TOO_SLOW));
}

TEST(noise_across_the_threshold_takes_more_pairs_and_then_decides_nothing) {
    g_autofree struct task_result *noisy = time_fake(2e-3, 1.8e-3, 0.4);
    CHECK_INT(noisy->speed.pairs, MOST_PAIRS);
    CHECK_INT(noisy->speed.state, SPEED_NOISY);
    CHECK_INT(noisy->findings.count, 0);
    g_autofree struct task_result *steady = time_fake(2e-3, 1.8e-3, 0.002);
    CHECK_INT(steady->speed.state, SPEED_MEASURED);
}

TEST(faster_than_the_reference_passes_and_faster_than_the_roof_does_not) {
    g_autofree struct task_result *quick = time_fake(1e-3, 1.5e-3, 0);
    CHECK_INT(quick->speed.state, SPEED_MEASURED);
    g_autofree struct task_result *impossible = time_fake(0.9e-3, 1.5e-3, 0);
    CHECK_INT(impossible->speed.state, SPEED_TOO_FAST);
    CHECK(findings_have(&impossible->findings, FINDING_TOO_FAST));
    g_autofree struct task_result *wrong_roof = time_fake(0.5e-3, 0.5e-3, 0);
    CHECK_INT(wrong_roof->speed.state, SPEED_MEASURED);
}
