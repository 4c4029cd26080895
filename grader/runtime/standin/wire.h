// The protocol between the stand-in CUDA runtime and the worker that owns the device. The stand-in
// sends a call and waits for the reply; each is a wire_message followed by its payload. The
// stand-in shares a process with the submission, so the worker trusts nothing that it receives.
#ifndef GRADER_RUNTIME_STANDIN_WIRE_H
#define GRADER_RUNTIME_STANDIN_WIRE_H

#include <stdint.h>

enum { WIRE_SOCKET_FD = 3, WIRE_ARENA_FD = 4 };
enum { WIRE_VALUES = 10, WIRE_PAYLOAD_LIMIT_BYTES = 1 << 20 };

// The address at which a whole program maps the arena, the memory that it shares with the
// simulator.
#define WIRE_ARENA_ADDRESS UINT64_C(0x300000000000)

// The calls. Each note reads "call's values; call's payload -> reply's values; reply's payload". A
// unit is the index of a compiled source file.
enum wire_call {
    WIRE_DESCRIBE,         // -> arena bytes, whether the worker keeps time; a wire_card
    WIRE_FIND_KERNEL,      // unit; name -> kernel; a wire_param for each parameter
    WIRE_FIND_VARIABLE,    // unit, is managed; name -> address, bytes
    WIRE_KERNEL_FACTS,     // kernel -> registers, shared, stack, most threads, dynamic shared limit
    WIRE_SET_SHARED_LIMIT, // kernel, bytes
    WIRE_OCCUPANCY,        // kernel, threads, dynamic shared bytes -> blocks on an SM
    WIRE_LAUNCH,           // see wire_launch; parameters
    WIRE_ALLOCATE,         // bytes, wire_memory -> address
    WIRE_RELEASE,          // address
    WIRE_LOCATE,           // address -> wire_memory, bytes of the whole allocation
    WIRE_MEMORY_INFO,      // -> free bytes
    WIRE_FILL,             // address, bytes, byte
    WIRE_COPY,             // to, bytes, from
    WIRE_UPLOAD,           // to, bytes left of the whole copy; data
    WIRE_DOWNLOAD,         // from, bytes left of the whole copy -> ; data
    WIRE_BAD_COPY,         // cudaMemcpyKind of a copy whose pointers do not match it
    WIRE_UNSUPPORTED,      // ; what the program asked for
    WIRE_SYNCHRONIZE,      // wire_wait, event -> bytes of output to come; what kernels printed
    WIRE_CLOCK_READ,       // -> the time in ns, if the worker keeps it
    WIRE_DYING,            // signal, address or system call, errno
    WIRE_NEXT_CALL,        // what the task's function has returned -> its next arguments
    WIRE_ENCODE_TENSOR_MAP, // ; a tensor_layout -> ; the map
    // The next three calls are sent only to a worker that keeps time, for a graded timer.
    WIRE_RECORD_EVENT, // event
    WIRE_HOLD_STREAM,  // event
    WIRE_ELAPSED_TIME, // event, later event -> ns
    WIRE_CALL_COUNT
};

// The last value of every call is its stream. A blocking stream's number is even.
enum { WIRE_STREAM = WIRE_VALUES - 1 };
enum { WIRE_DEFAULT_STREAM = 0, WIRE_NON_BLOCKING = 1 };

enum wire_wait { WIRE_WAIT_DEVICE, WIRE_WAIT_STREAM, WIRE_WAIT_EVENT };

// The positions of a WIRE_LAUNCH call's values.
enum wire_launch {
    WIRE_KERNEL,
    WIRE_GRID,
    WIRE_BLOCK = WIRE_GRID + 3,
    WIRE_SHARED_BYTES = WIRE_BLOCK + 3,
    WIRE_COOPERATIVE,
};

enum wire_memory { WIRE_PAGEABLE, WIRE_DEVICE, WIRE_MANAGED, WIRE_PINNED };

// A reply's code is a cudaError_t. These are the errors that come from the worker's own checks.
enum {
    WIRE_INVALID_CONFIGURATION = 9,
    WIRE_INVALID_SYMBOL = 13,
    WIRE_INVALID_FUNCTION = 98,
    WIRE_INVALID_HANDLE = 400,
    WIRE_NOT_READY = 600,
    WIRE_NOT_PERMITTED = 800,
};

struct wire_message {
    uint32_t code;
    uint32_t payload_bytes;
    uint64_t value[WIRE_VALUES];
    uint64_t device_time_ns; // in a reply: how long the work keeps the virtual device busy
};

// The position of one kernel parameter in a launch's payload.
struct wire_param {
    uint32_t offset_bytes;
    uint32_t size_bytes;
};

struct wire_card {
    char name[128];
    uint64_t memory_bytes;
    int32_t capability;
    int32_t sm_count;
    int32_t clock_khz;
    int32_t memory_clock_khz;
    int32_t bus_bits;
    int32_t l2_bytes;
    int32_t sm_max_threads;
    int32_t sm_max_blocks;
    int32_t sm_shared_bytes;
    int32_t block_max_shared_bytes;
};

#endif
