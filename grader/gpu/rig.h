// The timing rig times work on the GPU, and fills and checks large arrays there. After one failure
// every later call fails too, so a caller may check only the last of several calls.
#ifndef GRADER_GPU_RIG_H
#define GRADER_GPU_RIG_H

#include "grader/gpu/gpu.h"
#include "grader/gpu/support.h"

struct rig;

struct reading {
    double time_s;
    double clock_mhz; // of the SMs, during that time; 0 if it could not be read
};

// Sets up the rig. `support` is support.cu, compiled. Closing the device frees the rig's buffers.
struct rig *rig_open(struct device *gpu, const struct device_code *support, GError **error);
void rig_close(struct rig *rig);

// Empties L2 and blocks the stream. Work that is then given to the device waits in the queue.
enum device_status rig_start(struct rig *rig);
// Unblocks the stream so that the queued work runs with no gaps, waits for it, and reads its time.
enum device_status rig_stop(struct reading *out, struct rig *rig);

struct device_array {
    device_address address;
    size_t count;
    enum precision precision;
};

enum device_status rig_generate(struct rig *rig, struct device_array array, struct random_stream);
enum device_status rig_compare_with_stream(struct differences *out, struct rig *rig,
                                           struct device_array array, struct random_stream);
// Finds the elements of `other` that are further from `array`'s than absolute + relative * its
// size.
enum device_status rig_compare_arrays(struct differences *out, struct rig *rig,
                                      struct device_array array, device_address other,
                                      double absolute, double relative);

#endif
