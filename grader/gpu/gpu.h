// The back end that runs on a real GPU: the first that CUDA_VISIBLE_DEVICES leaves. All work goes
// into one stream. A process opens it once at most, and is best ended soon after it is lost.
#ifndef GRADER_GPU_GPU_H
#define GRADER_GPU_GPU_H

#include "grader/device/device.h"

enum { GPU_WAIT_LIMIT_S = 5 }; // work that takes longer ends with DEVICE_TIMEOUT

struct gpu_facts {
    struct card card;
    char uuid[33];
    int driver_major_version; // the newest CUDA that it runs
};

// Asks in a child process, so that this one can still fork workers. It makes no context, and so
// does not disturb a measurement. The error says why there is no GPU to use.
bool gpu_query(struct gpu_facts *out, GError **error);

// Waits for the lock that all users of this GPU share, saying so. Closing the descriptor that it
// returns, or dying, lets the lock go. -1 on failure.
int gpu_lock(const struct gpu_facts *facts, GError **error);

struct device *gpu_open(const struct gpu_facts *facts, GError **error);

// Fails if the device was lost through a fault of the card or the driver, and not of a kernel.
bool gpu_check_health(struct device *device, GError **error);

uint64_t gpu_free_bytes(struct device *device);

// Pinned host memory. A copy to or from it is queued like a launch, by `upload` or by the third.
enum device_status gpu_allocate_pinned(void **bytes, struct device *device, size_t size_bytes);
void gpu_release_pinned(struct device *device, void *bytes);
enum device_status gpu_queue_download(void *pinned, struct device *device, device_address from,
                                      size_t size_bytes);

// Like `finish`, but it keeps a core busy in order to return the moment that the GPU is done.
enum device_status gpu_spin(struct device *device);

// Makes the event first if it is NULL. It lasts as long as the device.
enum device_status gpu_record_event(void **event, struct device *device);
// Waits for all work first.
enum device_status gpu_time_between(double *time_s, struct device *device, void *start, void *end);

#endif
