// Fills in the data for the plots of `peaklab report`, while a kernel is checked and counted.
#ifndef GRADER_GRADING_CHECK_PLOT_DATA_H
#define GRADER_GRADING_CHECK_PLOT_DATA_H

#include "grader/grading/check/problem.h"
#include "grader/grading/result/plot_data.h"

void plot_data_add_roofs(struct plot_data *plot_data, const struct spec_task *spec,
                         const struct card *card);

// Stores the counts of the counted case, whose launch_counts are in `launches`, and its most
// wasteful requests.
void plot_data_add_counts(struct plot_data *plot_data, const struct problem *counted,
                          const GPtrArray *launches);
// Keeps those requests that are an example of a finding. Call it once, when the findings are final.
void plot_data_keep_explained(struct plot_data *plot_data, const struct findings *findings);

// Stores a map of the output's wrong and unwritten elements. Does nothing if there is a map
// already, or if the output is right or is a single element.
void plot_data_add_output(struct plot_data *plot_data, const struct problem *problem,
                          const void *output);

#endif
