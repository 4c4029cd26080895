// Implements the back end that runs on a real GPU: the first one in CUDA_VISIBLE_DEVICES. All work
// goes into one stream. A process opens the GPU at most once, and should exit soon after an error
// has made the device unusable ("lost").
#ifndef GRADER_GPU_GPU_H
#define GRADER_GPU_GPU_H

#include "grader/device/device.h"

enum { GPU_WAIT_LIMIT_S = 5 }; // work that takes longer ends with DEVICE_TIMEOUT

struct gpu_facts {
    struct card card;
    char uuid[33];
    int driver_major_version; // of the newest CUDA that the driver can run
};

// Reads the GPU's facts. It asks in a child process, so that this process can still fork workers.
// It creates no context, and so does not disturb a measurement. The error says why there is no GPU
// to use.
bool gpu_query(struct gpu_facts *out, GError **error);

// Takes the lock that all users of this GPU share, and prints a message if it has to wait. Returns
// a file descriptor, or -1 on failure. Closing the descriptor, or exiting, releases the lock.
int gpu_lock(const struct gpu_facts *facts, GError **error);

struct device *gpu_open(const struct gpu_facts *facts, GError **error);

// Fails if the device was lost through a fault of the card or the driver, and not of a kernel.
bool gpu_check_health(struct device *device, GError **error);

uint64_t gpu_free_bytes(struct device *device);

// Allocates pinned host memory. Copies from it (the device's `upload`) and to it
// (gpu_queue_download) are queued like launches.
enum device_status gpu_allocate_pinned(void **bytes, struct device *device, size_t size_bytes);
void gpu_release_pinned(struct device *device, void *bytes);
enum device_status gpu_queue_download(void *pinned, struct device *device, device_address from,
                                      size_t size_bytes);

// Waits for all queued work, like the device's `finish`. It keeps a core busy, in order to return
// as soon as the GPU is done.
enum device_status gpu_spin(struct device *device);

// Records an event in the stream. If `*event` is NULL, first creates an event, which lasts as long
// as the device.
enum device_status gpu_record_event(void **event, struct device *device);
// Waits for all queued work, and then reads the time between two events.
enum device_status gpu_time_between(double *time_s, struct device *device, void *start, void *end);

#endif
