// Findings that say why a correct kernel is slow, from the counts of its launch.
#ifndef GRADER_ANALYSIS_SLOWNESS_H
#define GRADER_ANALYSIS_SLOWNESS_H

#include "grader/analysis/launch.h"
#include "grader/findings/finding.h"

// A pattern is reported when it is clear on some line, and costs a twentieth of the launch or more.
void explain_slowness(struct findings *findings, const struct launch_counts *launch,
                      const struct card *card);

// These say the same whatever it costs, for when a count has missed its target.
void explain_fp64(struct findings *findings, const struct launch_counts *launch,
                  const struct card *card);
void explain_bank_conflicts(struct findings *, const struct launch_counts *, const struct card *);
void explain_low_parallelism(struct findings *, const struct launch_counts *, const struct card *);

// For a task in fp32 or less, where even a double that was meant is not called for.
void explain_any_fp64(struct findings *, const struct launch_counts *, const struct card *);

// Whether it has too few threads for all the arithmetic that each does. A launch that is small
// because it is a test does not.
bool launch_starves_the_card(const struct launch_counts *launch, const struct card *card);

// The line with the most of something. The launch has run, so it has lines.
const struct line_counts *busiest_line(const struct launch_counts *launch,
                                       double (*amount)(const struct counts *));

#endif
