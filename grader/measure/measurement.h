// Runs a whole CUDA program on a real GPU, with the real runtime, twice: as it is, to time each
// launch, and with its kernels instrumented, to count their work. It needs no profiler.
#ifndef GRADER_MEASURE_MEASUREMENT_H
#define GRADER_MEASURE_MEASUREMENT_H

#include <stdio.h>

#include "grader/gpu/gpu.h"
#include "grader/measure/launches.h"
#include "grader/output/json.h"
#include "grader/toolchain/compile.h"

struct measurement {
    struct card card;
    char toolkit[32];
    struct findings findings;
    struct program *program; // NULL if it did not compile
    GArray *launches;        // of measured_launch, in order
    int exit_status;         // of the timed run, or -1 if it did not exit
};

// Compiles the program, and runs it twice. `arguments` are the program's; NULL ends the list.
struct measurement *measure_program(const struct build *build, const char *const *arguments,
                                    const struct gpu_facts *gpu, const struct toolchain *toolchain,
                                    GError **error);
void measurement_free(struct measurement *measurement);

// Builds the instrumented kernels: writes countedN.fatbin beside each unitN.ptx in `folder`.
bool build_counted_kernels(const char *folder, const struct program *program, int capability,
                           const struct toolchain *toolchain, GError **error);

// Prints the report. For repeated launches of one kernel and shape, shows the median by time.
void print_measurement(FILE *out, const struct measurement *measurement);
json_t *json_of_measurement(const struct measurement *measurement);

#endif
