// The tap intercepts a program's calls to the real CUDA runtime, through the linker's --wrap, to
// time and count its launches. It needs only libc and that runtime, and is compiled when first
// needed.
//
// For each launch that runs to its end, it writes a line to TAP_FD:
//   unit, kernel's name, grid (3), block (3), nanoseconds, and a total for each tap_total
// and for each that does not:
//   "failed", kernel's name, CUDA's words for the error
#ifndef GRADER_RUNTIME_TAP_TAP_H
#define GRADER_RUNTIME_TAP_TAP_H

enum { TAP_FD = 3 };

// If this variable names a folder, the run is for counting. Each source file's kernels are replaced
// by those in countedN.fatbin there, which add up their work in the array TAP_TOTALS.
#define TAP_COUNTING "PEAKLAB_TAP_COUNTING"
#define TAP_TOTALS "peaklab_totals"

// The counters in TAP_TOTALS. Each SM has its own row of them, so that SMs do not contend.
enum tap_total {
    TAP_FP16, // the first four are FLOPs, in the order of enum precision
    TAP_FP32,
    TAP_FP64,
    TAP_TENSOR,
    TAP_LOADED_BYTES, // of global memory
    TAP_STORED_BYTES,
    TAP_UNPRICED, // instructions unknown to the simulator, which may compute or move data
    TAP_TOTAL_COUNT
};

enum { TAP_ROWS = 256, TAP_ROW_BYTES = 128 };

#endif
