// Stores the probes' numbers in each format, and runs the recurrence v = v * v + c on the host.
#ifndef GRADER_PEAK_VALUES_H
#define GRADER_PEAK_VALUES_H

#include "grader/peak/roof.h"

// The constant c, which makes the recurrence chaotic and keeps it within +-2. The constant and the
// seeds are exact in every format.
#define RECURRENCE_CONSTANT (-1.875)
double recurrence_seed(size_t index);

size_t format_bytes(enum format format);
// Stores element `index` of an array in the given format, rounded to nearest.
void format_store(void *array, size_t index, enum format format, double value);

// Returns v after `steps` steps from `seed`. Each step is one FMA, rounded once to the format.
double recurrence(double seed, enum format format, uint32_t steps);
// Returns the bits of c in this format, repeated to fill 64 bits, for a probe_job's `constant`.
uint64_t recurrence_constant_bits(enum format format);

#endif
