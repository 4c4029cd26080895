#include "grader/grading/result/score.h"

#include <math.h>

static const double rounding_slack = 1e-6;

double speed_share(const struct rubric *rubric, double ratio) {
    const double share =
        (ratio - rubric->floor_ratio) / (1 - rubric->tolerance - rubric->floor_ratio);
    return fmin(1, fmax(0, share));
}

double full_efficiency_ratio(const struct rubric *rubric) {
    return 1 - rubric->tolerance - PREDICTION_MARGIN;
}

double rounded_ratio(double ratio) {
    const double scale = ratio < 0.1 && ratio > 0 ? pow(10, 1 - floor(log10(ratio))) : 100;
    return round(ratio * scale) / scale;
}

// A course's wide tolerance can put full points below the floor. The floor still holds then.
double efficiency_share(const struct rubric *rubric, double ratio) {
    const double span = full_efficiency_ratio(rubric) - rubric->predicted_floor;
    const double above = rounded_ratio(ratio) - rubric->predicted_floor;
    if (above < rounding_slack)
        return 0;
    return above < span - rounding_slack ? above / span : 1;
}

bool target_is_met(const struct task_result *result, const struct count_target *target) {
    return result->costs.of[target->metric] <=
           target->slack * result->reference_costs.of[target->metric];
}

void points_add(struct points *total, struct points part) {
    total->earned += part.earned;
    total->pending += part.pending;
    total->most += part.most;
}

bool points_were_lost(struct points points) {
    return points.earned + points.pending < points.most - rounding_slack;
}

bool result_was_timed(const struct task_result *result) {
    return result->speed.state >= SPEED_MEASURED;
}

bool result_is_ranked(const struct task_result *result) {
    return result->verdict == VERDICT_RIGHT && result->speed.state == SPEED_MEASURED &&
           !findings_have(&result->findings, FINDING_LIBRARY_CALL);
}

bool result_is_incomplete(const struct task_result *result) {
    const bool met_limit = findings_have_severity(&result->findings, SEVERITY_KIT_LIMIT);
    return result->failure[0] || (met_limit && result->score.total.pending > 0);
}

// Returns a share of `most`, rounded down to a tenth so that imperfect work never shows full marks.
static struct points earned(double share, double most) {
    const double points = share >= 1 ? most : floor(10 * share * most + rounding_slack) / 10;
    return (struct points){.earned = points, .most = most};
}

static struct points pending(double most) {
    return (struct points){.pending = most, .most = most};
}

// Returns the share of groups that passed, for a wrong submission. An error outside all groups,
// such as at the timed size, counts as one more failed group if every group passed.
static double groups_share(const struct task_result *result) {
    size_t passed = 0;
    for (size_t i = 0; i < result->group_count; i++)
        passed += result->groups[i].passed == result->groups[i].cases;
    return (double)passed / (double)(result->group_count + (passed == result->group_count));
}

static double targets_share(const struct task_result *result) {
    const struct rubric *rubric = &result->rubric;
    if (rubric->target_count == 0 || result->counting == COUNTS_OVER_BUDGET)
        return rubric->target_count == 0;
    size_t met = 0;
    while (met < rubric->target_count && target_is_met(result, &rubric->targets[met]))
        met++;
    return (double)met / (double)rubric->target_count;
}

// Returns the efficiency points, for the prediction or the counts, whichever earns less. Both only
// stand in for speed, so they never earn a smaller share than speed does. If only full speed made
// up for them, timing noise at that threshold would decide many points.
static struct points efficient_points(const struct task_result *result, double most) {
    const struct speed *speed = &result->speed;
    const struct rubric *rubric = &result->rubric;
    const double least =
        speed->state == SPEED_MEASURED ? speed_share(rubric, speed->ratio.median) : 0;
    const bool is_predicted = rubric->predicted_floor > 0;
    if (least < 1 && ((is_predicted && !result->efficiency.card[0]) ||
                      (rubric->target_count > 0 && result->counting == COUNTS_NOT_TAKEN)))
        return pending(most);
    const double share = is_predicted ? efficiency_share(rubric, result->efficiency.ratio) : 1;
    return earned(fmax(least, fmin(share, targets_share(result))), most);
}

static struct points fast_points(const struct task_result *result, double most) {
    const struct speed *speed = &result->speed;
    if (speed->state == SPEED_NOT_TAKEN || speed->state == SPEED_NOISY)
        return pending(most);
    const bool counts = speed->state == SPEED_MEASURED;
    return earned(counts ? speed_share(&result->rubric, speed->ratio.median) : 0, most);
}

struct score score_of(const struct task_result *result) {
    const struct rubric *rubric = &result->rubric;
    double correct = rubric->correct_points, efficient = rubric->efficient_points;
    double fast = rubric->fast_points;
    if (result->speed.state == SPEED_CARD_CANNOT && correct + efficient > 0) {
        const double whole = correct + efficient + fast;
        correct *= whole / (correct + efficient);
        efficient = whole - correct;
        fast = 0;
    }
    struct score score = {pending(correct), pending(efficient), .fast = pending(fast)};
    if (result->verdict != VERDICT_UNDECIDED &&
        findings_have(&result->findings, FINDING_LIBRARY_CALL))
        score = (struct score){earned(0, correct), earned(0, efficient), .fast = earned(0, fast)};
    else if (result->verdict == VERDICT_WRONG)
        score = (struct score){earned(groups_share(result), correct), earned(0, efficient),
                               .fast = earned(0, fast)};
    else if (result->verdict == VERDICT_RIGHT)
        score = (struct score){earned(1, correct), efficient_points(result, efficient),
                               .fast = fast_points(result, fast)};
    points_add(&score.total, score.correct);
    points_add(&score.total, score.efficient);
    points_add(&score.total, score.fast);
    return score;
}
