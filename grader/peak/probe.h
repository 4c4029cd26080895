// Runs probes. A probe keeps one part of the GPU as busy as possible, and has its output checked.
#ifndef GRADER_PEAK_PROBE_H
#define GRADER_PEAK_PROBE_H

#include "grader/gpu/locked_gpu.h"

enum probe_state {
    PROBE_NOT_RUN,
    PROBE_MEASURED, // and its output was right
    PROBE_LACKING,  // this card cannot run it
    PROBE_WRONG,    // its output was wrong, so it has no rate
};

// A probe's result. It is plain data, so that a worker can pass it back. An unknown figure is 0.
struct probe_result {
    enum probe_state state;
    double rate;      // FLOPs, integer operations, bytes or launches, a second
    double clock_mhz; // of the SMs, during the run
    double peak;      // the theoretical rate at that clock
    double share;     // rate / peak
    double theory;    // the theoretical rate at the clock that the card lists
    char note[160];   // why the card cannot run the probe, or what was wrong
};

// Compiles the named probes and the timing rig in parallel, only to save time later. Call it before
// locked_gpu_open. Every name must be valid, and NULL ends the list.
void probes_prepare(const char *const *names, const struct card *card,
                    const struct toolchain *toolchain);

// Runs one probe. The names are those that `peaklab peak` lists, such as "fma-fp32" and
// "wgmma-int8". Each of "tensor-fp16", -bf16, -tf32, -int8, -fp8 and -fp64 means this card's
// fastest probe for that format. Returns false only if the kit or the machine failed.
bool probe_run(struct probe_result *out, const char *name, const struct locked_gpu *gpu,
               const struct toolchain *toolchain, GError **error);

#endif
