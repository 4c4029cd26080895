// Computes logic, shift and bit-field instructions, one lane at a time.
#include "grader/sim/isa/operation.h"

static uint64_t copy(struct scalar *x) {
    return x->a;
}

// Packs two or four parts into one value, as in `mov.b32 d, {a, b}`. The source type is a part's
// type.
static uint64_t pack(struct scalar *x) {
    const int bits = bit_width(x->source_type);
    const uint64_t low = x->a | x->b << bits;
    return bits < 32 ? low | (x->c | x->d << bits) << 2 * bits : low;
}

static uint64_t unpack(struct scalar *x) {
    uint64_t rest = x->a;
    for (int i = 0; i < MOST_RESULTS - 1; i++)
        x->more[i] = rest >>= bit_width(x->source_type);
    return x->a;
}

static uint64_t both(struct scalar *x) {
    return x->a & x->b;
}

static uint64_t either(struct scalar *x) {
    return x->a | x->b;
}

static uint64_t differ(struct scalar *x) {
    return x->a ^ x->b;
}

static uint64_t invert(struct scalar *x) {
    return ~x->a;
}

static uint64_t is_zero(struct scalar *x) {
    return x->a == 0;
}

static uint64_t look_up(struct scalar *x) {
    uint64_t result = 0;
    for (int row = 0; row < 8; row++)
        if (x->d >> row & 1)
            result |=
                (row & 4 ? x->a : ~x->a) & (row & 2 ? x->b : ~x->b) & (row & 1 ? x->c : ~x->c);
    return result;
}

static uint64_t shift_left(struct scalar *x) {
    return x->b < 64 ? x->a << x->b : 0;
}

static uint64_t shift_right(struct scalar *x) {
    if (type_facts[x->type].is_signed)
        return (uint64_t)((int64_t)x->a >> MIN(x->b, 63));
    return x->b < 64 ? x->a >> x->b : 0;
}

#define CLAMP_OR_WRAP "clamp wrap"

static uint64_t bit_count_of(const struct scalar *x, uint64_t count) {
    return x->mode == 0 ? MIN(count, 32) : count & 31;
}

static uint64_t funnel_left(struct scalar *x) {
    return (x->b << 32 | x->a) << bit_count_of(x, x->c) >> 32;
}

static uint64_t funnel_right(struct scalar *x) {
    return (x->b << 32 | x->a) >> bit_count_of(x, x->c);
}

static uint64_t make_mask(struct scalar *x) {
    return low_mask(bit_count_of(x, x->b)) << bit_count_of(x, x->a);
}

static uint64_t extend_field(struct scalar *x) {
    const uint64_t count = bit_count_of(x, x->b);
    const bool is_negative = type_facts[x->type].is_signed && count && x->a >> (count - 1) & 1;
    return is_negative ? x->a | ~low_mask(count) : x->a & low_mask(count);
}

static uint64_t count_ones(struct scalar *x) {
    return __builtin_popcountll(x->a);
}

static uint64_t count_leading_zeros(struct scalar *x) {
    return (x->a ? __builtin_clzll(x->a) : 64) - (64 - bit_width(x->type));
}

static uint64_t find_top_bit(struct scalar *x) {
    const uint64_t bits = type_facts[x->type].is_signed && (int64_t)x->a < 0 ? ~x->a : x->a;
    if (bits == 0)
        return UINT32_MAX;
    const int top = 63 - __builtin_clzll(bits);
    return x->flags & FLAG_SHIFTAMT ? bit_width(x->type) - 1 - top : top;
}

static uint64_t find_nth_one(struct scalar *x) {
    const int64_t offset = (int32_t)x->c;
    if (offset == 0)
        return x->b < 32 && x->a >> x->b & 1 ? x->b : UINT32_MAX;
    const int step = offset > 0 ? 1 : -1;
    int64_t left = offset * step;
    for (uint64_t position = x->b; position < 32; position += step)
        if (x->a >> position & 1 && --left == 0)
            return position;
    return UINT32_MAX;
}

static uint64_t reverse(struct scalar *x) {
    uint64_t result = 0;
    for (int i = 0; i < bit_width(x->type); i++)
        result = result << 1 | (x->a >> i & 1);
    return result;
}

// Returns a bit field's position or length as the hardware reads it: only the low 8 bits, except
// for 64-bit types. For those, ptxas builds the field from shifts, which read the whole number.
static uint64_t field_count(const struct scalar *x, uint64_t count) {
    return bit_width(x->type) == 64 ? count : count & 0xff;
}

static uint64_t extract_field(struct scalar *x) {
    const uint64_t width = bit_width(x->type), position = field_count(x, x->b);
    const uint64_t length = field_count(x, x->c);
    const uint64_t kept = position < width ? low_mask(MIN(length, width - position)) : 0;
    const bool is_negative = type_facts[x->type].is_signed && length &&
                             x->a >> MIN(position + length - 1, width - 1) & 1;
    return (x->a >> (position & 63) & kept) | (is_negative ? ~kept : 0);
}

static uint64_t insert_field(struct scalar *x) {
    const uint64_t position = field_count(x, x->c);
    if (position >= 64)
        return x->b;
    const uint64_t field = low_mask(field_count(x, x->d)) << position;
    return (x->b & ~field) | (x->a << position & field);
}

static uint64_t pick_bytes(uint64_t bytes, uint64_t selector) {
    uint64_t result = 0;
    for (int i = 0; i < 4; i++, selector >>= 4) {
        const uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t permute(struct scalar *x) {
    return pick_bytes(x->b << 32 | x->a, x->c);
}

#define PERMUTE_MODES "f4e b4e rc8 ecl ecr rc16"

static uint64_t permute_by_mode(struct scalar *x) {
    static const uint16_t selectors[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232},
    };
    return pick_bytes(x->b << 32 | x->a, selectors[x->mode][x->c & 3]);
}

enum {
    LOGIC_TYPES = BIT_TYPES | TYPES(PRED),
    LONG_TYPES = TYPES(B32) | TYPES(B64),
    PART_TYPES = TYPES(B8) | TYPES(B16) | TYPES(B32),
};

#define INTEGER .class = CLASS_INTEGER
#define MOVE .class = CLASS_MOVE

// The three rows whose names start with a colon are not PTX opcodes: isa/move.c turns mov into
// them.
const struct operation bit_operations[] = {
    {":copy", ANY_TYPES, "tt", copy, MOVE, .algebra = ALGEBRA_COPY, .moves = 1,
     .splits_pairs = true},
    {":pack", BIT_TYPES, "", pack, .source_types = PART_TYPES, MOVE, .moves = 15},
    {":unpack", BIT_TYPES, "", unpack, .source_types = PART_TYPES, MOVE, .moves = 1},
    {"and", LOGIC_TYPES, "ttt", both, INTEGER, .algebra = ALGEBRA_AND, .moves = 3},
    {"or", LOGIC_TYPES, "ttt", either, INTEGER, .algebra = ALGEBRA_OR, .moves = 3},
    {"xor", LOGIC_TYPES, "ttt", differ, INTEGER, .algebra = ALGEBRA_XOR, .moves = 3},
    {"not", LOGIC_TYPES, "tt", invert, INTEGER, .moves = 1},
    {"cnot", BIT_TYPES, "tt", is_zero, INTEGER},
    {"lop3", TYPES(B32), "ttttu", look_up, INTEGER, .moves = 7},
    {"shl", BIT_TYPES, "ttu", shift_left, INTEGER, .algebra = ALGEBRA_SHL, .moves = 1},
    {"shr", BIT_TYPES | INTEGER_TYPES, "ttu", shift_right, INTEGER, .moves = 1},
    {"shf.l", TYPES(B32), "tttu", funnel_left, .modes = CLAMP_OR_WRAP, INTEGER, .moves = 3},
    {"shf.r", TYPES(B32), "tttu", funnel_right, .modes = CLAMP_OR_WRAP, INTEGER, .moves = 3},
    {"bmsk", TYPES(B32), "tuu", make_mask, .modes = CLAMP_OR_WRAP, INTEGER},
    {"szext", WORD_TYPES, "ttu", extend_field, .modes = CLAMP_OR_WRAP, INTEGER, .moves = 1},
    {"popc", LONG_TYPES, "ut", count_ones, INTEGER},
    {"clz", LONG_TYPES, "ut", count_leading_zeros, INTEGER},
    {"bfind", WIDE_TYPES, "ut", find_top_bit, FLAG_SHIFTAMT, INTEGER},
    {"fns", TYPES(B32), "tuuu", find_nth_one, INTEGER},
    {"brev", LONG_TYPES, "tt", reverse, INTEGER, .moves = 1},
    {"bfe", WIDE_TYPES, "ttuu", extract_field, INTEGER, .moves = 1},
    {"bfi", LONG_TYPES, "tttuu", insert_field, INTEGER, .moves = 3},
    {"prmt", TYPES(B32), "tttt", permute_by_mode, .modes = PERMUTE_MODES, INTEGER, .moves = 3},
    {"prmt", TYPES(B32), "tttt", permute, INTEGER, .moves = 3},
    {0},
};
