// Computes the roofs of a card: the rates that its parts allow in theory.
#ifndef GRADER_PEAK_ROOF_H
#define GRADER_PEAK_ROOF_H

#include "common/card.h"

enum part { PART_FMA, PART_TENSOR, PART_DRAM, PART_L2, PART_SHARED, PART_LINK, PART_LAUNCH };

enum format {
    FORMAT_NONE,
    FORMAT_FP64,
    FORMAT_FP32,
    FORMAT_TF32,
    FORMAT_FP16,
    FORMAT_BF16,
    FORMAT_INT8,
    FORMAT_FP8,
};

enum quantity { QUANTITY_FLOPS, QUANTITY_OPS, QUANTITY_BYTES, QUANTITY_LAUNCHES };

struct roof {
    const char *name;
    enum part part;
    enum format format;
    int least_capability;
};

// The roofs that follow from a card's facts. An entry with a NULL name ends the list.
extern const struct roof roofs[];

// Returns the roof with this name, or NULL. Also finds "link" and "launch", which are not in
// `roofs` because they depend on the host.
const struct roof *roof_named(const char *name);
enum quantity roof_quantity(const struct roof *roof);

// A roof's theoretical rate on one card. Tensor figures are dense, with sums in fp32 (in int32 for
// int8, and in fp64 for fp64).
struct theory {
    double rate;      // per second; 0 if the card lacks the unit or the rate is unknown
    double per_clock; // on one SM; 0 if the SMs' clock does not set the rate
    double clock_mhz; // the clock that the rate assumes
    bool is_lacking;
    bool is_halved;  // because the card is a GeForce
    const char *why; // why there is no rate; NULL if there is one
};

struct theory theory_of(const struct roof *roof, const struct card *card);
double theory_at_clock(const struct theory *theory, double clock_mhz);

// Returns a PCIe link's bytes a second in one direction, or 0 if either argument is not known.
double pcie_rate(double generation, double lanes);

#endif
