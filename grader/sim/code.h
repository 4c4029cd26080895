// Defines the form in which the simulator runs a kernel. The kernel and the functions that it calls
// are decoded from PTX once, into one array of instructions.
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
    enum type half; // the element type of a packed pair; otherwise TYPE_NONE
};

extern const struct type_facts type_facts[TYPE_COUNT];

// Extends a value of `type`, held in the low bytes of `bits`, to 64 bits: with its sign if the type
// is signed, and otherwise with zeros.
static inline uint64_t type_extend(uint64_t bits, enum type type) {
    const int spare = (64 - 8 * type_facts[type].bytes) & 63;
    if (type_facts[type].is_signed)
        return (uint64_t)((int64_t)(bits << spare) >> spare);
    return bits << spare >> spare;
}

enum rounding { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP, ROUND_AWAY };

// The groups of registers. Every operand is a register: a constant is a register in BANK_PROGRAM,
// and a special register such as %tid is one in BANK_WARP or BANK_BLOCK.
enum bank { BANK_FRAME, BANK_PROGRAM, BANK_WARP, BANK_BLOCK, BANK_COUNT };

// The registers with a fixed use, at the start of each call frame. A slot is a register's index in
// its bank.
enum { SLOT_LOCAL_BASE, SLOT_CARRY, SLOT_DISCARD, SLOT_FIRST_FREE };

struct operand {
    uint32_t slot;
    uint8_t bank;
    uint8_t form; // enum form: how the register holds its value
    uint8_t type; // enum type: how the instruction reads the register
    bool negated; // for a predicate: read its logical NOT
};

// The memory spaces. SPACE_PARAM holds only a kernel's parameters; the parameters of other
// functions are in local memory.
enum space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAM };

// How a memory access is ordered with other accesses to the same address.
enum order { ORDER_PLAIN, ORDER_VOLATILE, ORDER_ATOMIC, ORDER_ASYNC };

// Whether an instruction reads shared memory through the async proxy: see memory/proxy.h.
enum proxy_read { PROXY_NONE, PROXY_COPY, PROXY_PRODUCT };

// The kind of an instruction, as far as the passes in decode/ need to know it.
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

// A function that executes one instruction. `lanes` has the lanes whose guard predicate is true,
// and is never 0. It returns false after anything that changes which lanes can run, such as a
// fault.
typedef bool execute_function(struct warp *, const struct instruction *, uint32_t lanes);

// A function that computes `d` from `a`, `b` and `c` in all 32 lanes.
typedef void vector_function(struct reg *d, const struct reg *a, const struct reg *b,
                             const struct reg *c);

struct instruction {
    vector_function *vector; // if set, it is called instead of `execute`
    execute_function *execute;
    struct operand *out;
    struct operand *in; // has at least three entries, whatever `in_count` is
    struct operand guard;
    uint8_t out_count;
    uint8_t in_count;
    bool is_guarded;
    bool is_counted;       // false for what ptxas would merge away, and for jumps that layout adds
    bool is_arithmetic;    // floating-point arithmetic: a step of a dependency chain
    bool ends_window;      // later arithmetic cannot be issued before earlier arithmetic
    bool needs_whole_warp; // waits for all of the warp's threads, and acts as a __syncwarp
    bool acquires;         // reads memory in order to wait for another thread
    bool has_fence;        // is, or includes, a fence that other blocks can rely on
    bool has_read_fence;   // orders the reads that follow it, as ld.acquire does
    bool reads_flag;       // may poll global memory, and its result decides a branch
    bool reads_data;       // a volatile load of what a flag announces, and not of the flag
    bool skips_l1;         // a load that asks L2, and so never gets an old value from L1
    bool is_speculated;    // a load whose value is dropped unless the predicate in[1] is true
    bool stores_constant;  // stores a literal or a kernel parameter
    bool reaches_cluster;  // its shared addresses may be those of other blocks
    bool is_watched;       // a running sample wants to see it, as one of the next two
    bool starts_segment;   // see sample.h
    bool is_loop_test;     // compares the integers that decide whether a loop ends
    // The next three are set only once a sample has run.
    bool is_in_loop;
    bool ends_wait;     // is the jump back of a loop that only waits for flags
    uint32_t loop_exit; // of a jump back: the index at which the code goes on after its loop

    uint32_t text_line;    // in the PTX; 0 for the jumps that layout adds
    uint32_t index;        // position in the program's `code`
    uint32_t source_index; // position among its function's PTX instructions
    uint32_t line;         // index into the program's `places`

    uint8_t class; // enum instruction_class; CLASS_NONE if `execute` does the counting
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
    uint8_t bytes;         // how many bytes one thread loads or stores
    uint8_t counted_bytes; // size after merging adjacent accesses; 0 if not counted
    uint8_t matrix_bytes;  // a thread's share of a whole matrix that is loaded or stored
    uint64_t offsets[3];   // the constant offset of each address operand

    uint32_t target_count;
    uint32_t *targets;
    const struct operation *operation; // an arithmetic instruction's table row; otherwise NULL
    const void *detail;                // whatever else `execute` needs
    const char *opcode;
    const struct ptx_place *place;
};

// The place of a function's parameter or result in its frame's local memory.
struct local_span {
    uint32_t offset_bytes;
    uint32_t size_bytes;
};

#define NO_LINE UINT32_MAX

struct function {
    const struct ptx_function *source;
    uint32_t entry;
    uint32_t slot_count;
    uint32_t lasting_slots; // the first this many slots may be read before they are written
    uint32_t local_bytes;
    uint32_t library_line;     // the line of its code that has none in the user's files, or NO_LINE
    struct local_span *params; // the results, then the parameters
};

struct shared_variable {
    const struct ptx_variable *source;
    uint32_t offset_bytes;
    uint32_t size_bytes;
};

// A decoded kernel, with every function that it can call.
struct sim_program {
    const struct ptx_function *kernel;
    struct instruction *code;
    uint32_t code_length;
    struct function **functions; // by their index in the module; NULL if the kernel cannot call it
    uint32_t function_count;
    struct reg *constants;
    GArray *places; // of source_place

    GArray *shared_variables; // the static shared variables, laid out with gaps between them
    uint32_t static_shared_bytes;
    uint32_t dynamic_shared_offset;
    uint32_t shared_grain_bytes; // the narrowest access that can reach shared memory, up to 4
    bool uses_dynamic_shared;
    bool uses_reserved_shared;
    bool has_proxy_reads;
    bool names_ranks;     // makes addresses in other blocks, with mapa or a multicast
    bool uses_heap;       // calls malloc or free, which cannot be undone
    bool uses_clock;      // reads a clock, or sleeps
    bool polls;           // may wait in a loop for a flag or an mbarrier
    bool blocks_interact; // one block's control flow may depend on what another block has done
    bool awaits_blocks;   // may wait in a loop for a flag in global memory

    GPtrArray *owned;
    size_t size_bytes;
};

#endif
