// The stand-in for the CUDA runtime, which a program's host half is linked against. It owns no
// device: it forwards each call to the worker. It needs only libc, and is compiled against the
// headers of the user's own toolkit when it is first needed.
//
// All streams are one queue. That is an order CUDA allows, and it puts all work under one clock.
// Only where a timer is graded does the worker keep the time instead, stream by stream.
#ifndef GRADER_RUNTIME_STANDIN_STANDIN_H
#define GRADER_RUNTIME_STANDIN_STANDIN_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>

#include "grader/runtime/standin/wire.h"

#define UNUSED __attribute__((unused))

// link.c. The reply replaces `message`, and its payload goes to `answer`, which has room for it.
// After a kernel has faulted, every call fails with that fault.
cudaError_t standin_exchange(struct wire_message *message, const void *payload, void *answer);
cudaError_t standin_ask(struct wire_message *message);
cudaError_t standin_wait(enum wire_wait scope, uint64_t event);
cudaError_t standin_synchronize(void); // with the whole device
cudaError_t standin_fault(void);
cudaError_t standin_refuse(const char *feature); // a limit of the kit: the run ends
const struct wire_card *standin_card(void);
bool standin_worker_keeps_time(void);
// For the rest of this runtime call.
void standin_use_stream(cudaStream_t stream);

// errors.c. Every runtime call returns through this, which keeps the last error, and goes back to
// the default stream.
cudaError_t standin_result(cudaError_t status);

// clock.c. The virtual clock runs while host code does, and jumps ahead when the host waits.
uint64_t standin_real_ns(void);
void standin_account(uint64_t asking_ns, uint64_t device_time_ns);
uint64_t standin_device_done_ns(void);
void standin_wait_until(uint64_t time_ns);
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
