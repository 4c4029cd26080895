// Reads a GPU's sensors through NVML, the driver's management library. NVML is looked up at run
// time, and no setting is ever changed. Any figure that a card or a driver does not give is NAN.
#ifndef GRADER_GPU_SENSORS_H
#define GRADER_GPU_SENSORS_H

#include "grader/gpu/gpu.h"

struct sensors;

struct sensor_reading {
    double power_w, power_limit_w;
    double temperature_c;
    double busy_percent; // the share of the last second or less in which any program's kernel ran
    double link_generation, link_lanes; // of PCIe: the best that both card and host support
    char throttled_by[96];              // "power cap+thermal", "none", or "" if it is not known
};

// Opens the GPU's sensors. Returns NULL if NVML is missing or does not know this GPU; sensors_close
// and sensors_read accept NULL.
struct sensors *sensors_open(const struct gpu_facts *facts);
void sensors_close(struct sensors *sensors);
struct sensor_reading sensors_read(const struct sensors *sensors);

#endif
