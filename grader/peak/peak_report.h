// The reports of `peak` and `roofline`.
#ifndef GRADER_PEAK_PEAK_REPORT_H
#define GRADER_PEAK_PEAK_REPORT_H

#include <stdio.h>

#include "common/text.h"
#include "grader/output/json.h"
#include "grader/peak/card_peaks.h"
#include "grader/peak/claim.h"

// To one decimal, in T or G; a launch rate is shown as the time of one.
struct short_text text_rate(double rate, enum quantity quantity);
// "FLOPS", "OPS", "B/s" or "launches/s"
const char *quantity_unit(enum quantity quantity);

// The card's facts, and whether what follows was measured.
void print_card(FILE *out, const struct card_peaks *peaks);
// The table of measurements, or with none the arithmetic of each roof.
void print_peaks(FILE *out, const struct card_peaks *peaks);
void print_claim(FILE *out, const struct card *card, struct claim claim,
                 const struct explanations *explanations);
void print_sustain(FILE *out, const struct card_peaks *peaks);
void print_roofline(FILE *out, const struct card_peaks *peaks);

json_t *json_of_card_peaks(const struct card_peaks *peaks);
json_t *json_of_claim(struct claim claim, const struct explanations *explanations);

// As plot_write.
bool plot_sustain(const struct card_peaks *peaks, const char *stem, FILE *report, GError **error);
bool plot_roofline(const struct card_peaks *peaks, const char *stem, FILE *report, GError **error);

// The roofs that a roofline shows. NULL ends them.
extern const char *const roofline_roofs[];
// The highest of them that is in FLOPS.
double roofline_top(const struct card_peaks *peaks);

#endif
