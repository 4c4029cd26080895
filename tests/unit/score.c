#include "grader/grading/result/score.h"

#include "common/random.h"
#include "tests/support/test.h"

#define CHECK_POINTS(result, want_earned, want_pending)                                            \
    (CHECK_NEAR(score_of(result).total.earned, want_earned, 1e-9),                                 \
     CHECK_NEAR(score_of(result).total.pending, want_pending, 1e-9))

// Right in its three groups, with both counts equal to the reference's, and not timed.
static struct task_result *right_result(void) {
    static struct task_result result;
    result = (struct task_result){
        .rubric = {30, 30, 40, .tolerance = 0.1, .floor_ratio = 0.5, .target_count = 2,
                   .targets = {{METRIC_SECTORS, 1.15}, {METRIC_BANK_CONFLICTS, 1.25}}},
        .verdict = VERDICT_RIGHT,
        .group_count = 3,
        .groups = {{"whole", 2, 2}, {"partial", 5, 5}, {"tiny", 4, 4}},
        .counting = COUNTS_TAKEN,
        .costs.of = {100, 1},
        .reference_costs.of = {100, 1},
    };
    return &result;
}

static struct task_result *timed(struct task_result *result, enum speed_state state, double ratio) {
    result->speed = (struct speed){state, .ratio.median = ratio};
    return result;
}

TEST(speed_points_are_pending_until_a_gpu_decides) {
    CHECK_POINTS(right_result(), 60, 40);
    CHECK_POINTS(timed(right_result(), SPEED_NOISY, 0.9), 60, 40);
}

TEST(speed_points_fall_from_the_tolerance_to_the_floor) {
    CHECK_POINTS(timed(right_result(), SPEED_MEASURED, 1.7), 100, 0);
    CHECK_POINTS(timed(right_result(), SPEED_MEASURED, 0.9), 100, 0);
    CHECK_POINTS(timed(right_result(), SPEED_MEASURED, 0.8999), 99.9, 0);
    CHECK_POINTS(timed(right_result(), SPEED_MEASURED, 0.7), 80, 0);
    CHECK_POINTS(timed(right_result(), SPEED_MEASURED, 0.5), 60, 0);
    CHECK_POINTS(timed(right_result(), SPEED_TOO_FAST, 9), 60, 0);
}

TEST(a_count_scores_only_after_those_before_it_and_full_speed_earns_them_all) {
    struct task_result *result = right_result();
    result->costs.of[METRIC_BANK_CONFLICTS] = 2;
    CHECK_POINTS(result, 45, 40);
    result->costs = (struct costs){{116, 1}};
    CHECK_POINTS(result, 30, 40);
    CHECK_POINTS(timed(result, SPEED_MEASURED, 0.95), 100, 0);
    CHECK_POINTS(timed(result, SPEED_TOO_FAST, 9), 30, 0);
}

// Of the 70 points that speed can decide, a ratio that is 0.002 higher gains 0.35, and rounding
// 0.2.
TEST(no_mark_jumps_with_a_small_change_of_speed) {
    struct task_result *result = right_result();
    result->costs = (struct costs){{116, 1}};
    CHECK_POINTS(timed(result, SPEED_MEASURED, 0.7), 65, 0);
    for (int step = 200; step < 500; step++) {
        const double slower = score_of(timed(result, SPEED_MEASURED, 0.002 * step)).total.earned;
        CHECK_NEAR(score_of(timed(result, SPEED_MEASURED, 0.002 * (step + 1))).total.earned, slower,
                   0.55);
    }
}

TEST(a_wrong_answer_earns_its_right_groups_and_nothing_else) {
    struct task_result *result = timed(right_result(), SPEED_MEASURED, 1);
    result->verdict = VERDICT_WRONG;
    CHECK_POINTS(result, 22.5, 0); // wrong in no group, as at the timed size
    result->groups[1].passed = 4;
    CHECK_POINTS(result, 20, 0);
    result->group_count = 0;
    CHECK_POINTS(result, 0, 0);
}

TEST(on_a_card_that_cannot_run_the_task_the_rest_makes_up_the_whole) {
    struct task_result *result = timed(right_result(), SPEED_CARD_CANNOT, 0);
    CHECK_POINTS(result, 100, 0);
    result->costs.of[METRIC_BANK_CONFLICTS] = 2;
    CHECK_POINTS(result, 75, 0);
}

TEST(what_the_kit_could_not_grade_is_never_lost) {
    struct task_result *result = right_result();
    result->counting = COUNTS_NOT_TAKEN;
    CHECK_POINTS(result, 30, 70);
    result->verdict = VERDICT_UNDECIDED;
    CHECK_POINTS(result, 0, 100);
}

TEST(points_stay_within_the_whole_and_more_speed_never_costs_any) {
    for (uint64_t draw = 0; draw < 2000; draw++) {
        struct task_result *result = right_result();
        result->verdict = random_bits(1, draw) % 3;
        result->counting = random_bits(2, draw) % 3;
        result->costs.of[random_bits(3, draw) % 2] *= (double)(random_bits(4, draw) % 3);
        timed(result, random_bits(5, draw) % 6, (double)(random_bits(6, draw) % 120) / 100);
        const struct points slower = score_of(result).total;
        result->speed.ratio.median += 0.05;
        CHECK(score_of(result).total.earned >= slower.earned);
        CHECK(slower.earned >= 0 && slower.earned + slower.pending <= 100 && slower.most == 100);
    }
}

// Right, with 60 points for a predicted ratio from 0.22 to 0.82, and 40 for speed.
static struct task_result *predicted_at(double ratio) {
    struct task_result *result = right_result();
    result->rubric =
        (struct rubric){0, 60, 40, .tolerance = 0.1, .floor_ratio = 0.5, .predicted_floor = 0.22};
    result->efficiency = (struct efficiency){"H100", ratio};
    return result;
}

TEST(efficiency_rises_from_the_predicted_floor_to_the_margin_below_the_tolerance) {
    const double points[][2] = {{0.001, 0},  {0.224, 0},  {0.23, 1}, {0.52, 30},
                                {0.814, 59}, {0.816, 60}, {3, 60}};
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
        CHECK_POINTS(predicted_at(points[i][0]), points[i][1], 40);
    struct task_result *lenient = predicted_at(0.22);
    lenient->rubric.tolerance = 0.8; // full points would start below the floor
    CHECK_POINTS(lenient, 0, 40);
}

TEST(a_measurement_raises_the_efficiency_points_and_never_lowers_them) {
    for (uint64_t i = 0; i < 1000; i++) {
        const double predicted = (double)(random_bits(1, i) % 1200) / 1000;
        const double measured = (double)(random_bits(2, i) % 1200) / 1000;
        const double alone = score_of(predicted_at(predicted)).efficient.earned;
        const struct score both =
            score_of(timed(predicted_at(predicted), SPEED_MEASURED, measured));
        CHECK(both.efficient.earned >= alone);
        CHECK(both.efficient.earned / 60 >= both.fast.earned / 40 - 0.002);
    }
}

TEST(with_no_prediction_efficiency_is_pending_unless_the_speed_is_full) {
    struct task_result *result = predicted_at(0);
    result->efficiency.card[0] = '\0';
    CHECK_POINTS(result, 0, 100);
    CHECK_POINTS(timed(result, SPEED_MEASURED, 0.7), 20, 60);
    CHECK_POINTS(timed(result, SPEED_MEASURED, 0.9), 100, 0);
}

TEST(a_task_with_counts_and_a_prediction_earns_the_smaller_share) {
    struct task_result *result = right_result();
    result->rubric.predicted_floor = 0.22;
    result->efficiency = (struct efficiency){"H100", 0.42};
    CHECK_POINTS(result, 40, 40);
    result->efficiency.ratio = 1;
    result->costs.of[METRIC_BANK_CONFLICTS] = 2;
    CHECK_POINTS(result, 45, 40);
}
