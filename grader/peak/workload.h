// Sets up a probe on a device: its buffers, its launch, and the check of its output. Nothing is
// timed here, so all probes except those of the host's link also run on the simulator.
#ifndef GRADER_PEAK_WORKLOAD_H
#define GRADER_PEAK_WORKLOAD_H

#include "grader/peak/roof.h"
#include "grader/toolchain/program.h"
#include "kernels/probes/job.h"

enum { WORKLOAD_NOTE_BYTES = 160, MOST_PROBES = 32 };

struct workload;

// The source file and the host functions that the probes of one kind share.
struct method {
    const char *source; // the kernels' file, relative to the kit
    void (*set_up)(struct workload *);
    void (*queue)(struct workload *); // NULL: one launch
    bool (*check)(struct workload *); // compares with the host's answer; sets `complaint` if wrong
    bool waits;                       // `queue` waits for the GPU, so the host has to time it
};

extern const struct method fma_method, mma_method, wgmma_method, dram_copy_method, dram_read_method,
    l2_method, shared_method, sweep_method, upload_method, download_method, queued_launch_method,
    waited_launch_method;

struct probe {
    const char *name;
    const char *roof;
    const struct method *method;
    const char *kernel;
};

// Every probe, defined in catalog.c. An entry with a NULL name ends the list.
extern const struct probe probes[];
// The probe that `roofline` sweeps. Its number of steps is the number of FMAs for each element.
extern const struct probe sweep_probe;

// Returns the probe with this name. For a roof's name, returns the fastest of that roof's probes
// that the card can run, or its first probe if the card can run none.
const struct probe *probe_find(const char *name, const struct card *card, GError **error);

// Returns the reason why the card cannot run the probe, or NULL if it can.
const char *probe_obstacle(const struct probe *probe, const struct card *card);

struct workload {
    const struct probe *probe;
    enum format format;
    struct device *device;
    void *module;
    uint64_t room_bytes;       // the most that any one large buffer may take
    enum device_status status; // the first failure; nothing is done after it

    // Set by the method. The caller then chooses job.steps.
    struct probe_job job;
    uint32_t blocks, threads;
    size_t out_bytes;
    bool adds_to_out; // the kernel adds to its output, which must start as zeros
    double work_per_step;
    uint32_t least_steps, most_steps; // multiples of least_steps suit the kernel's unrolling
    void *pinned;

    char complaint[WORKLOAD_NOTE_BYTES];
};

// Sets up a probe's buffers. `module` is the method's source file, loaded on the device.
struct workload workload_open(const struct probe *probe, struct device *device, void *module,
                              uint64_t room_bytes);
void workload_close(struct workload *workload);

// Clears the output. A run is workload_reset and then workload_queue; workload_check waits for the
// run to end.
void workload_reset(struct workload *workload);
void workload_queue(struct workload *workload);
bool workload_check(struct workload *workload);

// Makes a device call and keeps its status, unless an earlier call has failed. This macro and the
// functions below are for the methods.

#define WORKLOAD_CALL(workload, call)                                                              \
    ((workload)->status = (workload)->status ? (workload)->status : (call))

device_address workload_allocate(struct workload *workload, size_t size_bytes);
// Allocates a buffer, and fills it with copies of `pattern`.
device_address workload_repeat(struct workload *workload, size_t size_bytes, const void *pattern,
                               size_t pattern_bytes);
struct device_launch workload_describe_launch(struct workload *workload, const char *kernel,
                                              uint32_t blocks, uint32_t threads,
                                              const struct probe_job *job);
void workload_launch(struct workload *workload, const char *kernel, uint32_t blocks,
                     uint32_t threads, const struct probe_job *job);
// Returns whether the output consists of copies of `pattern`, bit for bit.
bool workload_output_repeats(struct workload *workload, const void *pattern, size_t pattern_bytes);
// Sets the workload's `complaint`, and returns false.
G_GNUC_PRINTF(2, 3) bool workload_complain(struct workload *workload, const char *format, ...);

#endif
