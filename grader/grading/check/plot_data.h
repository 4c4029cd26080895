// Fills in the data for the plots of `peaklab report`, while a kernel is checked and counted.
#ifndef GRADER_GRADING_CHECK_PLOT_DATA_H
#define GRADER_GRADING_CHECK_PLOT_DATA_H

#include "grader/grading/check/problem.h"
#include "grader/grading/result/plot_data.h"

void plot_data_add_roofs(struct plot_data *plot_data, const struct spec_task *spec,
                         const struct card *card);

// `launches` holds the launch_records of the counted case. A request is kept for each finding of
// scattered or conflicting accesses.
void plot_data_add_counts(struct plot_data *plot_data, const struct problem *counted,
                          const GPtrArray *launches, const struct findings *findings);

// Does nothing if there is a map already, or if the output is right or is a single element.
void plot_data_add_output(struct plot_data *plot_data, const struct problem *problem,
                          const void *output);

#endif
