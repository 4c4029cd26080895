// Turns one PTX instruction into a `struct instruction`.
//
// A family of instructions takes the modifiers and the operands that it understands. If any is left
// over, or if `refuse` was called, the instruction is unsupported, and says so when it is reached.
// After a refusal every call here still works, so a family needs no error paths.
#ifndef GRADER_SIM_DECODE_DECODER_H
#define GRADER_SIM_DECODE_DECODER_H

#include "grader/ptx/syntax.h"
#include "grader/sim/code.h"

enum { MAX_WORDS = 16, MAX_OPERANDS = 160 };

struct builder;

struct decoder {
    struct builder *builder;
    const struct ptx_instruction *source;
    struct instruction *instruction;
    bool is_refused;
    const char *unknown_symbol; // the reason, if it is one of the operands

    char text[128];
    const char *words[MAX_WORDS]; // the modifiers; NULL once taken
    const char *name;
    int word_count;

    uint32_t operands_seen;
    int address_count;
    struct operand out[MAX_OPERANDS];
    struct operand in[MAX_OPERANDS];
};

// A family returns false if the opcode's name is none of its own. Otherwise it sets `execute`,
// `class` and `role` at least.
typedef bool decode_function(struct decoder *decoder);
decode_function decode_arithmetic, decode_move, decode_transfer, decode_atomic, decode_copy,
    decode_exchange, decode_barrier, decode_mbarrier, decode_control, decode_call, decode_tensor;

void decode_instruction(struct instruction *out, struct builder *builder,
                        const struct ptx_instruction *source);

bool is_unsupported(const struct instruction *instruction);

void refuse(struct decoder *decoder);
// Takes everything, and makes the instruction one that does nothing.
void decode_hint(struct decoder *decoder);
execute_function execute_nothing;
// Zeroed memory that lives as long as the program, for `detail`.
void *decoder_allocate(struct decoder *decoder, size_t size_bytes);

// Modifiers, without their dots. Lists are words with spaces between them.
void decoder_split(struct decoder *decoder, const char *opcode);
bool is_named(const struct decoder *decoder, const char *name);
bool take(struct decoder *decoder, const char *word);
int take_choice(struct decoder *decoder, const char *list); // the first modifier in it, or -1
void take_all(struct decoder *decoder, const char *list);
enum type take_type(struct decoder *decoder);   // the first that is left, or TYPE_NONE
enum space take_space(struct decoder *decoder); // also sets the instruction's

// Operands are added to the instruction's `out` and `in`, in the order of these calls.
const struct ptx_operand *operand_at(struct decoder *decoder, uint32_t index);
bool has_operand(const struct decoder *decoder, uint32_t index);
bool is_predicate(const struct decoder *decoder, const struct ptx_operand *operand);
void add_output(struct decoder *decoder, const struct ptx_operand *operand, enum type type);
void add_input(struct decoder *decoder, const struct ptx_operand *operand, enum type type);
void add_number(struct decoder *decoder, uint64_t bits, enum type type);
// Each element of {a, b, ...}, or the one operand. They return how many there were.
uint32_t add_outputs(struct decoder *decoder, const struct ptx_operand *operand, enum type type);
uint32_t add_inputs(struct decoder *decoder, const struct ptx_operand *operand, enum type type);
// [base + offset]: the base becomes an input, and the offset the next of `offsets`.
void add_address(struct decoder *decoder, const struct ptx_operand *operand, enum space space);
// The same for a variable's address, or a register, with no brackets around it.
void add_location(struct decoder *decoder, const struct ptx_operand *operand, enum space space);

#endif
