// A rough model of where a launch's time goes. It puts findings in order, keeps trivial ones out,
// and drives a simulated program's virtual clock. Nothing from it is ever shown as a measurement.
//
// Costs are in SM cycles, summed over the SMs.
#ifndef GRADER_ANALYSIS_MODEL_H
#define GRADER_ANALYSIS_MODEL_H

#include "grader/analysis/launch.h"

// The cost of one more instruction, sector, pass or byte.
static const double CYCLES_PER_INSTRUCTION = 1.0 / SM_SCHEDULERS;
static const double CYCLES_PER_SECTOR = 0.5; // 64 bytes a cycle between L1 and L2
static const double CYCLES_PER_PASS = 1;     // through shared or constant memory
static const double CYCLES_PER_ATOMIC_PASS = 2;
static const double CYCLES_PER_LOCAL_BYTE = 1.0 / 64;

// How many independent FMAs keep an SM busy: 4 cycles x 128 lanes, or for fp64 8 x 64. Cards with
// fewer lanes need fewer, but one figure for all cards gives the same mark on every machine.
enum { CHAINS_TO_FILL_AN_SM = INSTRUCTION_LATENCY_CYCLES * SM_SCHEDULERS * WARP_SIZE };

double model_seconds(const struct card *card, double cycles);

// Returns the cycles spent on fp64 arithmetic, and on conversions to and from fp64.
double model_fp64_cycles(const struct card *card, const struct counts *counts);

// Returns the cycles of the busiest resource: the schedulers, an arithmetic unit, or memory access.
double model_busy_cycles(const struct card *card, const struct launch_counts *launch);

// Returns how many threads are on an SM at a time, averaged over all the SMs.
double model_resident_threads(const struct card *card, const struct launch_counts *launch);

// Returns how many times longer the arithmetic takes for lack of independent work: 1 or more.
double model_idle_factor(const struct card *card, const struct launch_counts *launch);
// Returns model_idle_factor, or SMs per block if that is larger: independent work within a block
// cannot make up for SMs that get no block.
double model_slowdown(const struct card *card, const struct launch_counts *launch);

double model_launch_seconds(const struct card *card, const struct launch_counts *launch);

#endif
