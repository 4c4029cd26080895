// The stand-in replaces the CUDA runtime library in a program's host code. It has no device: it
// forwards each call to the worker, the grader's process that owns the device. It needs only libc,
// and is compiled against the headers of the user's own toolkit when it is first needed.
//
// All streams share one queue. CUDA allows that order, and it lets one clock time all the work. The
// exception is a graded timer, for which the worker keeps the time of each stream.
#ifndef GRADER_RUNTIME_STANDIN_STANDIN_H
#define GRADER_RUNTIME_STANDIN_STANDIN_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>

#include "grader/runtime/standin/wire.h"

#define UNUSED __attribute__((unused))

// link.c
// Sends a call to the worker, and overwrites `message` with the reply. The reply's payload goes to
// `answer`, which must be large enough. Once a kernel's fault has been reported, every CUDA call
// fails with that fault.
cudaError_t standin_exchange(struct wire_message *message, const void *payload, void *answer);
// Calls standin_exchange with no payload in either direction.
cudaError_t standin_ask(struct wire_message *message);
// Waits for the device, the current stream or an event, and prints what kernels have printed.
cudaError_t standin_wait(enum wire_wait scope, uint64_t event);
cudaError_t standin_synchronize(void); // waits for the whole device
// Returns the kernel fault that a wait has reported, or cudaSuccess.
cudaError_t standin_fault(void);
// Tells the worker that the program needs a feature that peaklab lacks, which ends the run.
cudaError_t standin_refuse(const char *feature);
const struct wire_card *standin_card(void);
bool standin_worker_keeps_time(void);
// Selects the stream for the rest of the current runtime call.
void standin_use_stream(cudaStream_t stream);

// errors.c
// Returns `status`, saves it for cudaGetLastError if it is an error, and selects the default stream
// again. Every runtime call that can fail returns through this function.
cudaError_t standin_result(cudaError_t status);

// clock.c. The virtual clock runs while host code runs, and jumps ahead when the host waits.
uint64_t standin_real_ns(void);
// Takes the real time of one exchange off the virtual clock, and adds the device time of its work.
void standin_account(uint64_t asking_ns, uint64_t device_time_ns);
// Returns the virtual time at which the device will be idle, which is now at the earliest.
uint64_t standin_device_done_ns(void);
void standin_wait_until(uint64_t time_ns);
// Tells the worker, once, that the program has read a time after giving the device work.
void standin_note_time_read(void);

// crash.c
void standin_catch_crashes(void);

// registry.c
struct standin_kernel {
    uint64_t handle;
    size_t param_count;
    struct wire_param *params;
};

cudaError_t standin_find_kernel(struct standin_kernel *out, const void *function);
cudaError_t standin_find_variable(char **address, size_t *size_bytes, const void *symbol);

// memory.c
enum wire_memory standin_locate(const void *pointer);

#endif
