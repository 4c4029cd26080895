// Writes the reports of `peak` and `roofline`.
#ifndef GRADER_PEAK_PEAK_REPORT_H
#define GRADER_PEAK_PEAK_REPORT_H

#include <stdio.h>

#include "common/text.h"
#include "grader/output/json.h"
#include "grader/peak/card_peaks.h"
#include "grader/peak/claim.h"

// Formats a rate to one decimal, in T or G. A launch rate is shown as the time of one launch.
struct short_text text_rate(double rate, enum quantity quantity);
// Returns "FLOPS", "OPS", "B/s" or "launches/s".
const char *quantity_unit(enum quantity quantity);

// Prints the card's facts, and whether its peaks were measured.
void print_card(FILE *out, const struct card_peaks *peaks);
// Prints the table of measurements. If nothing was measured, prints the arithmetic of each roof.
void print_peaks(FILE *out, const struct card_peaks *peaks);
void print_claim(FILE *out, const struct card *card, struct claim claim,
                 const struct explanations *explanations);
void print_sustain(FILE *out, const struct card_peaks *peaks);
void print_roofline(FILE *out, const struct card_peaks *peaks);

json_t *json_of_card_peaks(const struct card_peaks *peaks);
json_t *json_of_claim(struct claim claim, const struct explanations *explanations);

// Writes the plot of `peak --sustain` as STEM.csv, STEM.svg and so on, and says so on `report`.
bool plot_sustain(const struct card_peaks *peaks, const char *stem, FILE *report, GError **error);
// Writes the roofline plot as STEM.csv, STEM.svg and so on, and says so on `report`.
bool plot_roofline(const struct card_peaks *peaks, const char *stem, FILE *report, GError **error);

// The names of the roofs that a roofline shows. NULL ends the list.
extern const char *const roofline_roofs[];

#endif
