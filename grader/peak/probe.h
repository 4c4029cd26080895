// Probes: each keeps one part of the GPU as busy as it can be, and has its output checked.
#ifndef GRADER_PEAK_PROBE_H
#define GRADER_PEAK_PROBE_H

#include "grader/gpu/locked_gpu.h"

enum probe_state {
    PROBE_NOT_RUN,
    PROBE_MEASURED, // and its output was right
    PROBE_LACKING,  // this card cannot run it
    PROBE_WRONG,    // its output was wrong, so it has no rate
};

// Plain data, so that a worker can hand it back. A figure that is not known is 0.
struct probe_result {
    enum probe_state state;
    double rate;      // FLOPs, integer operations, bytes or launches, a second
    double clock_mhz; // of the SMs, during the run
    double peak;      // the theoretical rate at that clock
    double share;     // rate / peak
    double theory;    // the theoretical rate at the clock that the card lists
    char note[160];   // why it is lacking, or what was wrong
};

// Compiles the probes named, all of which exist, and the rig, side by side. It only saves time.
// Call it before locked_gpu_open. NULL ends the list.
void probes_prepare(const char *const *names, const struct card *card,
                    const struct toolchain *toolchain);

// The names are those that `peaklab peak` lists, such as "fma-fp32" and "wgmma-int8". Each of
// "tensor-fp16", -bf16, -tf32, -int8, -fp8 and -fp64 is the fastest route that this card has.
// False is a failure of the kit or the machine.
bool probe_run(struct probe_result *out, const char *name, const struct locked_gpu *gpu,
               const struct toolchain *toolchain, GError **error);

#endif
