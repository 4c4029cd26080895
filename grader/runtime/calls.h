// The types and functions that the call server's source files share.
#ifndef GRADER_RUNTIME_CALLS_H
#define GRADER_RUNTIME_CALLS_H

#include "grader/runtime/call_server.h"

enum memory_owner { OWNER_PROGRAM, OWNER_MODULE, OWNER_GRADER };

struct allocation {
    device_address address;
    uint64_t size_bytes;
    enum wire_memory kind;
    enum memory_owner owner;
    char name[96];
};

struct server_kernel {
    void *handle;
    const struct ptx_kernel *ptx;
    struct kernel_resources resources;
    uint32_t shared_limit_bytes; // of dynamic shared memory
};

// One piece of device work, which is either run at once or queued.
struct operation {
    enum {
        OPERATION_FILL,
        OPERATION_COPY,
        OPERATION_UPLOAD,
        OPERATION_LAUNCH,
        OPERATION_RELEASE
    } kind;
    device_address to, from;
    uint64_t size_bytes;
    uint8_t byte;
    void *data; // owned: what is uploaded, or the launch's parameters
    struct device_launch launch;
};

struct call_server {
    struct server_options options;
    void **modules;                  // one for each compiled source file
    GArray *kernels;                 // of server_kernel; the program knows each by its index
    GTree *memory;                   // of allocation, by address
    uint64_t held_bytes, lent_bytes; // allocated (until its release has run); lent by the grader
    size_t allocations_made;

    GArray *queue;          // of operation
    size_t operation_count; // since the queue was last run
    uint64_t uploaded_bytes;
    size_t launch_count; // counted only for a graded timer

    enum device_status fault; // reported to the program when it next synchronises
    bool is_over;
    bool read_clock;
};

// One call from the program. A handler reads `in` and `payload`, fills in `reply` and `answer`, and
// returns a cudaError_t.
struct call {
    const uint64_t *in;
    const char *payload;
    size_t payload_bytes;
    struct wire_message *reply;
    GByteArray *answer;
};

typedef int call_handler(struct call_server *server, const struct call *call);

// Returns whether device work is queued for later, so that the program cannot read any results.
static inline bool server_defers(const struct call_server *server) {
    return server->options.graded && !server->options.timekeeper;
}

// clocks.c
call_handler call_clock_read, call_record_event, call_hold_stream, call_elapsed_time;
// Runs a call's handler, and tells the timekeeper, if there is one, of any device work. Every call
// goes through this function.
int clocks_run_call(struct call_server *server, enum wire_call code, call_handler *handler,
                    const struct call *call);
// Passes a WIRE_SYNCHRONIZE call to the timekeeper, if there is one, and stores any kernel fault.
void clocks_wait(struct call_server *server, const struct call *call);

// kernels.c
call_handler call_find_kernel, call_kernel_facts, call_set_shared_limit, call_occupancy,
    call_launch;

// memory.c
call_handler call_find_variable, call_allocate, call_release, call_locate, call_memory_info;
GTree *memory_new(void);
// Returns the allocation that contains `address`, or NULL.
const struct allocation *memory_at(const struct call_server *server, device_address address);

// transfers.c
call_handler call_fill, call_copy, call_upload, call_download, call_bad_copy;

// tensor_maps.c
call_handler call_encode_tensor_map;

// queue.c
// Counts one operation. If a graded function has asked for too many, stops it and returns false.
bool queue_count(struct call_server *server);
// Runs or queues an operation, and takes ownership of its `data`. Returns a cudaError_t.
int queue_submit(struct call_server *server, struct operation operation);
GArray *queue_new(void);

// call_server.c
// Adds a finding, marks the program as having to stop, and returns the error to reply with.
G_GNUC_PRINTF(3, 4)
int server_stop(struct call_server *server, enum finding_code code, const char *format, ...);
// Adds a finding that a call fails, and returns the error to reply with. The program goes on.
G_GNUC_PRINTF(2, 3) int server_refuse(struct call_server *server, const char *format, ...);
// Returns `status`. Unless it is DEVICE_OK, adds a finding and marks the program as having to stop.
int server_check(struct call_server *server, enum device_status status);

#endif
