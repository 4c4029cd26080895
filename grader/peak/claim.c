#include "grader/peak/claim.h"

#include <math.h>

#include "common/failure.h"
#include "common/ordering.h"
#include "common/text.h"

#define PART(name) (1 << PART_##name)
enum { ARITHMETIC = PART(FMA) | PART(TENSOR), BYTES = PART(DRAM) | PART(SHARED) };
enum condition { ALWAYS, IF_SPARSE, IF_HALVED };

static const struct slip {
    const char *code;
    int parts;
    double factor;
    bool on_one_sm;
    enum condition condition;
    const char *story;
} slips[] = {
    {"none", ARITHMETIC | BYTES, 1, false, ALWAYS, NULL},
    {"fma-as-one", ARITHMETIC, 0.5, false, ALWAYS, "an FMA counted as 1 operation, not 2"},
    {"sparse", PART(TENSOR), 2, false, IF_SPARSE,
     "the sparse figure, which counts the zeros that 2:4 sparsity skips"},
    {"fp16-sums", PART(TENSOR), 2, false, IF_HALVED, "sums kept in fp16, not fp32"},
    {"fp16-sums-sparse", PART(TENSOR), 4, false, IF_HALVED,
     "sums kept in fp16, and the sparse figure, which counts the zeros that 2:4 sparsity skips"},
    {"lanes-doubled", PART(FMA), 2, false, ALWAYS,
     "twice the lanes that its SMs have, or an FMA doubled twice"},
    {"one-sm", ARITHMETIC | PART(SHARED), 1, true, ALWAYS, "only one SM at work"},
    {"one-sm-fma-as-one", ARITHMETIC, 0.5, true, ALWAYS,
     "only one SM at work, and an FMA counted as 1 operation, not 2"},
    {"gib", PART(FMA) | PART(DRAM), 1e9 / 0x1p30, false, ALWAYS,
     "giga taken as 2^30, as in GiB, not 10^9"},
    {"half-the-bytes", PART(DRAM), 0.5, false, ALWAYS,
     "a copy counted one way, or the memory's double data rate left out"},
    {"bits", PART(DRAM), 8, false, ALWAYS, "bits counted as bytes"},
    {"thousandfold", PART(FMA) | PART(DRAM), 1e3, false, ALWAYS,
     "a unit that is out by 1000, such as M taken for G"},
    {"thousandth", PART(FMA) | PART(DRAM), 1e-3, false, ALWAYS,
     "a unit that is out by 1000, such as milliseconds taken for seconds"},
};

// Limits on the ratio of a claim to its source. A figure of three digits is within 0.5% of its
// source. Cards run up to a fifth above their listed clocks. A figure under 0.6 of a roof could
// have any cause.
static const double rounding = 0.006, highest_ratio = 1.2, lowest_ratio = 0.6;
// A slip adds exact_slip_doubt to the doubt if it gives the claimed figure, and loose_slip_doubt if
// it only comes near. An explanation is kept if its doubt is within doubt_spread of the best.
static const double exact_slip_doubt = 0.02, loose_slip_doubt = 0.2, doubt_spread = 0.06;

static double prefix_scale(char prefix, bool is_binary) {
    static const char prefixes[] = "kmgtp";
    const char *found = prefix ? strchr(prefixes, g_ascii_tolower(prefix)) : NULL;
    return found ? pow(is_binary ? 1024 : 1000, (double)(found - prefixes + 1)) : 1;
}

// Bytes need a capital B, since Gb/s means bits.
bool claim_parse(struct claim *out, const char *text, GError **error) {
    static const char form[] = "(?i)^\\s*(\\d*\\.?\\d+(?:e[-+]?\\d+)?)\\s*([kmgtp]?)"
                               "((?:fl)?op(?:s|s?/s(?:ec)?)?|i?(?-i:B)(?:/s(?:ec)?|ps))\\s*$";
    g_auto(GStrv) parts = text_match_groups(form, text);
    if (parts) {
        const char unit = g_ascii_tolower(parts[3][0]);
        out->rate = g_ascii_strtod(parts[1], NULL) * prefix_scale(parts[2][0], unit == 'i');
        out->quantity = unit == 'f' ? QUANTITY_FLOPS : unit == 'o' ? QUANTITY_OPS : QUANTITY_BYTES;
        if (out->rate >= 1 && out->rate < 1e21)
            return true;
    }
    return fail(error,
                "--claim takes a rate such as 7.347TFLOPS, 624TOPS, 900GB/s or 838GiB/s, with a "
                "decimal point and no commas, not \"%s\"",
                text);
}

// Returns whether the claim's unit fits this roof. Vendors also give fp8 rates in TOPS.
static bool is_about(struct claim claim, const struct roof *roof) {
    return roof_quantity(roof) == claim.quantity ||
           (claim.quantity == QUANTITY_OPS && roof->format == FORMAT_FP8);
}

static bool can_happen(const struct slip *slip, const struct explanation *about,
                       const struct card *card) {
    const enum format format = about->roof->format;
    const bool has_sparsity = card->capability >= 80 && format != FORMAT_FP64;
    if (slip->condition == IF_HALVED)
        return about->theory.is_halved && (format == FORMAT_FP16 || format == FORMAT_FP8) &&
               (slip->factor == 2 || has_sparsity);
    return slip->parts & 1 << about->roof->part && (slip->condition == ALWAYS || has_sparsity);
}

// Adds the explanation "this roof, with this slip" to `found`, if it comes close to the claim. The
// claim may be higher only where the SMs' clock sets the rate, because memory's clock does not rise
// above its listed figure.
static void consider(GArray *found, struct explanation item, const struct slip *slip,
                     struct claim claim, const struct card *card) {
    item.slip = slip->code;
    item.story = slip->story;
    item.expected = item.theory.rate * slip->factor / (slip->on_one_sm ? card->sm_count : 1);
    const double ratio = claim.rate / item.expected;
    item.matches = fabs(ratio - 1) <= rounding;
    item.clock_mhz = item.theory.clock_mhz * ratio;
    item.doubt = item.matches ? 0 : fabs(log(ratio));
    if (slip->story)
        item.doubt += item.matches ? exact_slip_doubt : loose_slip_doubt;
    if (item.matches || (ratio >= lowest_ratio && ratio <= (item.clock_mhz ? highest_ratio : 1)))
        g_array_append_val(found, item);
}

static int compare_doubts(const void *a, const void *b) {
    const struct explanation *left = a, *right = b;
    return COMPARE(left->doubt, right->doubt);
}

static void place_among_roofs(struct explanations *out, struct claim claim, const struct card *card,
                              const struct roof *roof) {
    const double rate = theory_of(roof, card).rate;
    if (!out->highest || rate > theory_of(out->highest, card).rate)
        out->highest = roof;
    if (rate >= claim.rate && (!out->roof_above || rate < theory_of(out->roof_above, card).rate))
        out->roof_above = roof;
}

struct explanations claim_explain(struct claim claim, const struct card *card,
                                  const struct roof *only) {
    struct explanations out = {0};
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct explanation));
    for (const struct roof *roof = roofs; roof->name; roof++) {
        const struct explanation about = {roof, .theory = theory_of(roof, card)};
        // A bandwidth counts as DRAM's unless `only` says otherwise.
        const bool is_candidate = only ? roof == only : roof->part != PART_SHARED;
        if (!is_candidate || !is_about(claim, roof) || about.theory.rate == 0)
            continue;
        place_among_roofs(&out, claim, card, roof);
        for (const struct slip *slip = slips; slip < slips + G_N_ELEMENTS(slips); slip++)
            if (can_happen(slip, &about, card))
                consider(found, about, slip, claim, card);
    }
    g_array_sort(found, compare_doubts);
    for (guint i = 0; i < MIN(found->len, MOST_EXPLANATIONS); i++) {
        const struct explanation *item = &g_array_index(found, struct explanation, i);
        if (i == 0 || item->doubt < out.items[0].doubt + doubt_spread)
            out.items[out.count++] = *item;
    }
    return out;
}
