// Lists the probes (the kernels that measure a card's roofs), and says which ones a card can run.
#ifndef GRADER_PEAK_CATALOG_H
#define GRADER_PEAK_CATALOG_H

#include "grader/peak/workload.h"

enum { MOST_PROBES = 32 };

// Every probe. An entry with a NULL name ends the list.
extern const struct probe probes[];
// The probe that `roofline` sweeps. Its number of steps is the number of FMAs for each element.
extern const struct probe sweep_probe;

// Returns the probe with this name. For a roof's name, returns the fastest of that roof's probes
// that the card can run, or its first probe if the card can run none.
const struct probe *probe_find(const char *name, const struct card *card, GError **error);

// Returns the reason why the card cannot run the probe, or NULL if it can.
const char *probe_obstacle(const struct probe *probe, const struct card *card);

#endif
