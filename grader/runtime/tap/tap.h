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
    TAP_DISTINCT_READ_BYTES,    // of the sectors that were read, each counted once
    TAP_DISTINCT_WRITTEN_BYTES, // has to follow the one above
    TAP_UNMAPPED_BYTES,         // loaded or stored by instructions whose sectors are not known
    TAP_TOTAL_COUNT
};

// TAP_TOTALS holds the rows, then a map of the sectors that were read, and then one of those that
// were written. A map has a bit for each sector in 8 GiB of addresses, and wraps round after that.
enum {
    TAP_ROWS = 256,
    TAP_ROW_BYTES = 128,
    TAP_MAP_BYTES = 32 << 20,
    TAP_TOTALS_BYTES = TAP_ROWS * TAP_ROW_BYTES + 2 * TAP_MAP_BYTES
};

#endif
