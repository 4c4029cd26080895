// A kernel as the simulator runs it: decoded once, with the functions that it calls.
#ifndef GRADER_SIM_CODE_H
#define GRADER_SIM_CODE_H

#include "grader/ptx/syntax.h"
#include "grader/sim/lanes.h"
#include "grader/sim/profile.h"

enum type {
    TYPE_NONE,
    TYPE_PRED,
    TYPE_B8,
    TYPE_B16,
    TYPE_B32,
    TYPE_B64,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_S8,
    TYPE_S16,
    TYPE_S32,
    TYPE_S64,
    TYPE_E4M3,
    TYPE_E5M2,
    TYPE_F16,
    TYPE_BF16,
    TYPE_TF32,
    TYPE_F32,
    TYPE_F64,
    TYPE_U16X2,
    TYPE_S16X2,
    TYPE_E4M3X2,
    TYPE_E5M2X2,
    TYPE_F16X2,
    TYPE_BF16X2,
    TYPE_COUNT
};

struct type_facts {
    const char *name;
    uint8_t bytes;
    bool is_signed;
    bool is_real;
    enum type half; // of a packed pair, or TYPE_NONE
};

extern const struct type_facts type_facts[TYPE_COUNT];

// The low bytes of `bits` that a value of this type fills, with its sign or with zeros above them.
static inline uint64_t type_extend(uint64_t bits, enum type type) {
    const int spare = (64 - 8 * type_facts[type].bytes) & 63;
    if (type_facts[type].is_signed)
        return (uint64_t)((int64_t)(bits << spare) >> spare);
    return bits << spare >> spare;
}

enum rounding { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP, ROUND_AWAY };

// Every operand is a register: numbers are registers of the program, and %tid is one of the warp.
enum bank { BANK_FRAME, BANK_PROGRAM, BANK_WARP, BANK_BLOCK, BANK_COUNT };

// The first registers of each frame.
enum { SLOT_LOCAL_BASE, SLOT_CARRY, SLOT_DISCARD, SLOT_FIRST_FREE };

struct operand {
    uint32_t slot;
    uint8_t bank;
    uint8_t form; // enum form: how the register holds its value
    uint8_t type; // how the instruction reads it
    bool negated; // of a predicate
};

// SPACE_PARAM is a kernel's parameters. Those of other functions are in local memory.
enum space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAM };

// What an access promises about others to the same address.
enum order { ORDER_PLAIN, ORDER_VOLATILE, ORDER_ATOMIC, ORDER_ASYNC };

// Whether an instruction reads shared memory through the async proxy: see memory/proxy.h.
enum proxy_read { PROXY_NONE, PROXY_COPY, PROXY_PRODUCT };

// What the passes over a function need to know of an instruction.
enum role {
    ROLE_COMPUTE, // touches only registers
    ROLE_LOAD,
    ROLE_STORE,
    ROLE_ATOMIC,
    ROLE_EFFECT, // anything else that no memory access may be moved across
    ROLE_BARRIER,
    ROLE_BRANCH, // goes to one of `targets`
    ROLE_LEAVE,  // never goes on to the next instruction, unless its guard is false
};

#define CLASS_NONE CLASS_COUNT

struct warp;
struct instruction;
struct operation;

// `lanes` are those whose guard holds, and never none. Returns false after anything that changes
// which lanes can run, a fault included.
typedef bool execute_function(struct warp *, const struct instruction *, uint32_t lanes);

// Computes all 32 lanes.
typedef void vector_function(struct reg *d, const struct reg *a, const struct reg *b,
                             const struct reg *c);

struct instruction {
    vector_function *vector; // if set, it stands in for `execute`
    execute_function *execute;
    struct operand *out;
    struct operand *in; // at least three can be read
    struct operand guard;
    uint8_t out_count;
    uint8_t in_count;
    bool is_guarded;
    bool is_counted;       // false for what ptxas would merge away, and for jumps that layout adds
    bool is_arithmetic;    // floating-point: one link of a dependency chain
    bool ends_window;      // later arithmetic cannot be issued before the earlier has been
    bool needs_whole_warp; // waits for all of the warp's threads, and acts as a __syncwarp
    bool acquires;         // reads memory in order to wait for another thread
    uint32_t index;        // in the program
    uint32_t source_index; // among its function's PTX instructions
    uint32_t line;         // among the program's places

    uint8_t class; // CLASS_NONE if `execute` counts it
    uint8_t flops; // for each thread
    uint8_t role;
    uint8_t type;
    uint8_t source_type;
    uint8_t rounding;
    uint8_t mode; // which of the opcode's variants
    uint32_t flags;
    uint32_t tensor_flops; // for the warp

    uint8_t space;
    uint8_t order;
    uint8_t proxy_read;
    uint8_t bytes;         // that a thread loads or stores
    uint8_t counted_bytes; // of the access that it has been merged into
    uint8_t matrix_bytes;  // a thread's share of a whole matrix that is loaded or stored
    uint64_t offsets[3];   // of its addresses

    uint32_t target_count;
    uint32_t *targets;
    const struct operation *operation; // of arithmetic
    const void *detail;                // whatever else `execute` needs
    const char *opcode;
    const struct ptx_place *place;
};

// A parameter or a result, in the local memory of a frame.
struct local_span {
    uint32_t offset_bytes;
    uint32_t size_bytes;
};

struct function {
    const struct ptx_function *source;
    uint32_t entry;
    uint32_t slot_count;
    uint32_t lasting_slots; // the first ones: they may be read before they are written
    uint32_t local_bytes;
    struct local_span *params; // the results, then the parameters
};

struct shared_variable {
    const struct ptx_variable *source;
    uint32_t offset_bytes;
    uint32_t size_bytes;
};

struct sim_program {
    const struct ptx_function *kernel;
    struct instruction *code;
    uint32_t code_length;
    struct function **functions; // by their index in the module; NULL if the kernel cannot call it
    uint32_t function_count;
    struct reg *constants;
    GArray *places; // of source_place

    GArray *shared_variables; // the static ones, with gaps between them
    uint32_t static_shared_bytes;
    uint32_t dynamic_shared_offset;
    uint32_t shared_grain_bytes; // the narrowest access that can reach shared memory, up to 4
    bool uses_dynamic_shared;
    bool uses_reserved_shared;
    bool has_proxy_reads;
    bool blocks_interact; // one block's path may depend on what another has done

    GPtrArray *owned;
    size_t size_bytes;
};

#endif
