// Prints the report of `peak --claim`.
#include "grader/peak/peak_report.h"

#include "grader/output/terminal.h"

// Formats a rate to four digits, since a claim may differ from its roof by only a percent or two.
static struct short_text precise(double rate, enum quantity quantity) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    const size_t largest = quantity == QUANTITY_BYTES ? 3 : 4;
    size_t step = 0;
    for (; rate >= 1000 && step < largest; step++)
        rate /= 1000;
    struct short_text out;
    text_format(out.text, sizeof out.text, rate < 1000 ? "%.4g %s%s" : "%.0f %s%s", rate,
                prefixes[step], quantity_unit(quantity));
    return out;
}

static void describe_gap(GString *text, struct claim claim, const struct explanation *item) {
    const double ratio = claim.rate / item->expected;
    if (item->matches)
        g_string_append(text, " That is the claim.");
    else if (ratio > 1)
        g_string_append_printf(text,
                               " The claim is %.1f%% more, which implies a clock of %.0f MHz. The "
                               "listed clock is no ceiling: a cool card runs above it.",
                               100 * (ratio - 1), item->clock_mhz);
    else if (item->clock_mhz > 0)
        g_string_append_printf(
            text,
            " The claim is %.1f%% of that, which implies a clock of %.0f MHz, or "
            "a kernel that leaves the units idle for the rest.",
            100 * ratio, item->clock_mhz);
    else
        g_string_append_printf(text, " The claim is %.1f%% of that. No kernel gets it all.",
                               100 * ratio);
}

static void print_explanation(FILE *out, struct claim claim, const struct explanation *item) {
    g_autoptr(GString) text = g_string_new("");
    g_string_append_printf(text, "The %s peak is %s", item->roof->name,
                           precise(item->theory.rate, claim.quantity).text);
    if (item->theory.clock_mhz > 0)
        g_string_append_printf(text, " at %.0f MHz", item->theory.clock_mhz);
    if (item->story)
        g_string_append_printf(text, ". With %s, it comes to %s", item->story,
                               precise(item->expected, claim.quantity).text);
    describe_gap(g_string_append_c(text, '.'), claim, item);
    fputs("  - ", out);
    print_wrapped(out, 4, "%s", text->str);
}

static void print_unexplained(FILE *out, const struct card *card, struct claim claim,
                              const struct explanations *found) {
    if (!found->highest) {
        print_wrapped(out, 0, "This card has no known peak in %s to compare it with.",
                      quantity_unit(claim.quantity));
        return;
    }
    const struct roof *roof = found->roof_above ? found->roof_above : found->highest;
    const double rate = theory_of(roof, card).rate;
    if (found->roof_above)
        print_wrapped(out, 0,
                      "It is %.3g%% of the %s peak of %s. A kernel may well run that slowly: "
                      "`peaklab count` says why one does.",
                      100 * claim.rate / rate, roof->name, precise(rate, claim.quantity).text);
    else
        print_wrapped(
            out, 0,
            "It is %.3g times the %s peak of %s. %sLook for a timer that misses the work, "
            "a launch that failed, or work that the compiler removed.",
            claim.rate / rate, roof->name, precise(rate, claim.quantity).text,
            roof->part == PART_DRAM ? "Data that fits in L2 is not read from DRAM. " : "");
}

void print_claim(FILE *out, const struct card *card, struct claim claim,
                 const struct explanations *explanations) {
    const char *verdict = explanations->count == 0   ? "is explained by no clock and no usual slip."
                          : explanations->count == 1 ? "has one likely source:"
                                                     : "could be any of these, likeliest first:";
    print_wrapped(out, 0, "%s %s", precise(claim.rate, claim.quantity).text, verdict);
    for (size_t i = 0; i < explanations->count; i++)
        print_explanation(out, claim, &explanations->items[i]);
    if (explanations->count == 0)
        print_unexplained(out, card, claim, explanations);
}
