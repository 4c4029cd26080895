#include "grader/findings/symptoms.h"

// Returns whether a finding is a fault of a running kernel. One bug often makes several of these: a
// missing guard, say, races with the next row, and leaves the array after the last.
static bool is_kernel_fault(enum finding_code code) {
    return code == FINDING_OUT_OF_BOUNDS || code == FINDING_MISALIGNED ||
           code == FINDING_BARRIER_DIVERGENCE || code == FINDING_RACE ||
           code == FINDING_COPY_NOT_AWAITED;
}

static bool is_symptom(enum finding_code code) {
    return code == FINDING_UNINITIALIZED || code == FINDING_INPUT_MODIFIED ||
           code == FINDING_UNWRITTEN_OUTPUT || code == FINDING_WRONG_RESULT ||
           code == FINDING_LOW_PRECISION;
}

// Returns whether a finding can leave values unwritten or wrong.
static bool explains_symptoms(enum finding_code code) {
    return code < FINDING_UNINITIALIZED;
}

static const struct finding *find_first(const struct findings *findings,
                                        bool (*is_wanted)(enum finding_code)) {
    for (const struct finding *at = findings->items; at < findings->items + findings->count; at++)
        if (is_wanted(at->code))
            return at;
    return NULL;
}

// Returns the first symptom that names a cause, or else the first symptom, or NULL.
static const struct finding *best_symptom(const struct findings *findings) {
    for (const struct finding *at = findings->items; at < findings->items + findings->count; at++)
        if (is_symptom(at->code) && !at->is_vague)
            return at;
    return find_first(findings, is_symptom);
}

static void merge_fault(struct findings *into, const struct finding *new) {
    const struct finding *known = find_first(into, is_kernel_fault);
    if (!new || (known && known->code <= new->code))
        return;
    if (known)
        findings_drop(into, known->code);
    findings_insert(into, *new);
}

// An error that is large in one case can be as small as rounding in another.
static void merge_symptom(struct findings *into, const struct finding *new) {
    const bool is_explained = find_first(into, explains_symptoms) != NULL;
    const bool is_better = new && !new->is_vague &&new->code != FINDING_LOW_PRECISION;
    const struct finding *known = best_symptom(into);
    if (known && known->is_vague && (is_explained || is_better))
        findings_drop(into, known->code);
    if (new && !best_symptom(into) && !is_explained)
        findings_insert(into, *new);
}

void findings_merge_causes(struct findings *into, const struct findings *of_case) {
    for (const struct finding *at = of_case->items; at < of_case->items + of_case->count; at++)
        if (!is_symptom(at->code) && !is_kernel_fault(at->code) && !findings_have(into, at->code))
            findings_insert(into, *at);
    merge_fault(into, find_first(of_case, is_kernel_fault));
    merge_symptom(into, best_symptom(of_case));
}
