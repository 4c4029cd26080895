#include "grader/findings/symptoms.h"

static bool is_symptom(enum finding_code code) {
    return code == FINDING_UNINITIALIZED || code == FINDING_INPUT_MODIFIED ||
           code == FINDING_UNWRITTEN_OUTPUT || code == FINDING_WRONG_RESULT ||
           code == FINDING_LOW_PRECISION;
}

static bool has_fault(const struct findings *findings) {
    for (const struct finding *at = findings->items; at < findings->items + findings->count; at++)
        if (finding_severity(at->code) == SEVERITY_WRONG && !is_symptom(at->code))
            return true;
    return false;
}

// A wrong index shows as out of bounds at one size, and as misaligned at another.
static bool is_known(const struct findings *findings, enum finding_code code) {
    if (code == FINDING_OUT_OF_BOUNDS || code == FINDING_MISALIGNED)
        return findings_have(findings, FINDING_OUT_OF_BOUNDS) ||
               findings_have(findings, FINDING_MISALIGNED);
    return findings_have(findings, code);
}

// Returns the first symptom that names a cause, or else the first symptom, or NULL.
static const struct finding *best_symptom(const struct findings *findings) {
    const struct finding *best = NULL;
    for (const struct finding *at = findings->items; at < findings->items + findings->count; at++)
        if (is_symptom(at->code) && (!best || (best->is_vague && !at->is_vague)))
            best = at;
    return best;
}

void findings_merge_causes(struct findings *into, const struct findings *of_case) {
    for (const struct finding *at = of_case->items; at < of_case->items + of_case->count; at++)
        if (!is_symptom(at->code) && !is_known(into, at->code))
            findings_insert(into, *at);
    const struct finding *known = best_symptom(into);
    const struct finding *new = has_fault(of_case) ? NULL : best_symptom(of_case);
    if (known && known->is_vague && (has_fault(into) || (new && !new->is_vague)))
        findings_drop(into, known->code);
    if (new && !best_symptom(into) && !(new->is_vague &&has_fault(into)))
        findings_insert(into, *new);
}
