// Findings that say why a correct kernel is slow, from the counts of its launch.
#ifndef GRADER_ANALYSIS_SLOWNESS_H
#define GRADER_ANALYSIS_SLOWNESS_H

#include "grader/analysis/launch.h"
#include "grader/findings/finding.h"

// Adds a finding for each slow pattern that is clear on some line, and that costs a twentieth of
// the launch or more.
void explain_slowness(struct findings *findings, const struct launch_counts *launch,
                      const struct card *card);

// The next three functions each report one cause of slowness, however little it costs. They are for
// a metric that has missed its target.
void explain_fp64(struct findings *findings, const struct launch_counts *launch,
                  const struct card *card);
void explain_bank_conflicts(struct findings *, const struct launch_counts *, const struct card *);
void explain_low_parallelism(struct findings *, const struct launch_counts *, const struct card *);

// Reports any fp64 arithmetic that costs a twentieth of the launch or more, even if it looks
// deliberate. This is for tasks in fp32 or less, which never need a double.
void explain_any_fp64(struct findings *, const struct launch_counts *, const struct card *);

// Returns whether the launch has too few threads to fill the card, although each does a lot of
// arithmetic. A launch that is only a small test does not count.
bool launch_starves_the_card(const struct launch_counts *launch, const struct card *card);

// Returns the source line with the largest `amount`. A launch that has run always has a line.
const struct line_counts *busiest_line(const struct launch_counts *launch,
                                       double (*amount)(const struct counts *));

#endif
