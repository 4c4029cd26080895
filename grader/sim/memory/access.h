// One warp's request to memory: found, checked and counted, in whichever space it falls.
#ifndef GRADER_SIM_MEMORY_ACCESS_H
#define GRADER_SIM_MEMORY_ACCESS_H

#include <string.h>

#include "grader/sim/code.h"

enum { ACCESS_MAX_BYTES = 16 };

// Where the other spaces, and the functions, appear among generic addresses.
#define WINDOW_BYTES (UINT64_C(1) << 32)
#define SHARED_WINDOW UINT64_C(0x100000000000)
#define LOCAL_WINDOW UINT64_C(0x110000000000)
#define PARAM_WINDOW UINT64_C(0x120000000000)
#define FUNCTION_WINDOW UINT64_C(0x130000000000)

enum access_kind { ACCESS_LOAD, ACCESS_STORE, ACCESS_UPDATE };

struct access {
    const struct instruction *instruction;
    enum access_kind kind;
    enum space space; // a generic access leaves the space of its first lane here
    enum order order;
    uint32_t lanes;         // not none
    uint32_t bytes;         // for each lane: 1, 2, 4, 8 or 16, to which addresses must be aligned
    uint32_t counted_bytes; // `bytes`, or 0 to leave the request out of the counts
    int sole_lane;          // in a bulk copy, the thread for which all the lanes act; otherwise -1
    bool never_pairs;       // neighbouring lanes with one address save no pass of shared memory
    uint64_t address[WARP_SIZE]; // changed by the access

    // A load or an update sets these, and the caller then reads or updates `host`.
    uint8_t *host[WARP_SIZE]; // of every lane: an idle one repeats the address of another
    // A store is given these. `unwritten` has a bit for each byte, and holds only where `suspect`.
    uint32_t suspect;
    uint16_t unwritten[WARP_SIZE];
    uint8_t data[WARP_SIZE][ACCESS_MAX_BYTES];
};

// Sets all but the addresses and the data, taking the space and the order from the instruction.
void access_start(struct access *access, const struct instruction *instruction,
                  enum access_kind kind, uint32_t lanes, uint32_t bytes);

// Sets the addresses to `base` plus an offset. A base that nothing wrote is reported.
void access_aim(struct access *access, struct warp *warp, struct operand base, uint64_t offset);

// Returns false after a fault, which ends the launch.
bool access_memory(struct warp *warp, struct access *access);

// The lane of the thread for which a lane of an access acts.
static inline uint32_t acting_lane(int sole_lane, uint32_t lane) {
    return sole_lane < 0 ? lane : (uint32_t)sole_lane;
}

uint64_t window_of(enum space space);
enum space space_of(uint64_t generic_address);
const char *space_name(enum space space);
enum instruction_class space_class(enum space space); // CLASS_NONE for SPACE_GENERIC

// What access_memory calls, with aligned addresses in that one space.
bool access_global(struct warp *warp, struct access *access);
bool access_shared(struct warp *warp, struct access *access);
bool access_local(struct warp *warp, struct access *access);
bool access_param(struct warp *warp, struct access *access);

// Ends the launch with "Thread ... reads 4 bytes " and then `where`.
bool access_fail(struct warp *warp, const struct access *access, uint32_t lane,
                 enum hazard_kind kind, const char *where);
// The same for an access that is out of bounds.
G_GNUC_PRINTF(4, 5)
bool access_stray(struct warp *warp, const struct access *access, uint32_t lane, const char *format,
                  ...);
// "at 8 bytes past the end of `in` (64 bytes)", of an address and the object at `start`.
char *describe_miss(uint64_t address, const char *name, uint64_t start, uint64_t size_bytes);
// Ends the launch for an access that misses the object of `size_bytes` at `start`.
bool access_missed(struct warp *warp, const struct access *access, uint32_t lane, const char *name,
                   uint64_t start, uint64_t size_bytes);

// Keeps a load or store as its line's example of that waste, if none so far was worse. Its offsets
// count from `start`. Returns the example, or NULL if it is not kept.
struct wasteful_request *access_note_waste(struct warp *warp, const struct access *access,
                                           enum waste_kind kind, uint32_t waste, uint64_t start);

// block_race.c. The lanes fall in that allocation, which has its `writers`.
struct allocation;
bool block_race_applies(const struct warp *warp, const struct access *access);
void block_race_check_store(struct warp *warp, const struct access *access,
                            const struct allocation *allocation, uint32_t lanes);
void block_race_note_store(const struct warp *warp, const struct access *access,
                           const struct allocation *allocation, uint32_t lanes);
void block_race_check_update(struct warp *warp, const struct access *access,
                             const struct allocation *allocation, uint32_t lanes);

// passes.c
uint32_t lanes_at(const struct access *access, uint64_t address);
void count_atomic(struct serial_traffic *traffic, const struct access *access);
uint32_t lanes_in_a_pass(const struct access *access, const uint32_t offsets[WARP_SIZE]);
uint32_t bank_conflicts(const struct access *access, const uint32_t offsets[WARP_SIZE]);

// Shared and local memory keep one of these beside each byte.
enum { BYTE_WRITTEN, BYTE_UNWRITTEN, BYTE_OUTSIDE };
void access_read_states(struct access *access, uint32_t lane, const uint8_t *states);
void access_write_lane(const struct access *access, uint32_t lane, uint8_t *bytes, uint8_t *states);

// memcpy of 1, 2, 4, 8 or 16 bytes, without the call.
ALWAYS_INLINE void copy_small(void *to, const void *from, uint32_t bytes) {
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 16)
        memcpy(to, from, 16);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 2)
        memcpy(to, from, 2);
    else
        memcpy(to, from, 1);
}

// The same for a value of up to 8 bytes.
ALWAYS_INLINE uint64_t load_small(const void *from, uint32_t bytes) {
    uint64_t wide;
    uint32_t word;
    uint16_t half;
    if (bytes == 4)
        return memcpy(&word, from, 4), word;
    if (bytes == 8)
        return memcpy(&wide, from, 8), wide;
    if (bytes == 2)
        return memcpy(&half, from, 2), half;
    return *(const uint8_t *)from;
}

#endif
