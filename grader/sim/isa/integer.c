// Computes integer arithmetic, one lane at a time.
#include "grader/sim/isa/operation.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

static bool is_signed(const struct scalar *x) {
    return type_facts[x->type].is_signed;
}

static int128 exact(const struct scalar *x, uint64_t value) {
    return is_signed(x) ? (int128)(int64_t)value : (int128)value;
}

uint64_t saturate(uint64_t value, bool is_signed, enum type type) {
    const uint64_t most = low_mask(bit_width(type) - type_facts[type].is_signed);
    if (!is_signed || (int64_t)value >= 0)
        return MIN(value, most);
    return type_facts[type].is_signed ? MAX(value, ~most) : 0;
}

static uint64_t add_with_carry(struct scalar *x, uint64_t a, uint64_t b, uint64_t carry) {
    const uint64_t mask = low_mask(bit_width(x->type));
    x->more[0] = ((uint128)(a & mask) + (b & mask) + carry) >> bit_width(x->type);
    return x->flags & FLAG_SAT ? saturate(a + b, true, x->type) : a + b + carry;
}

static uint64_t add(struct scalar *x) {
    return add_with_carry(x, x->a, x->b, x->c);
}

// Subtracts b from a. As in the hardware, the carry flag is the carry of a + ~b + 1, so it is set
// when nothing is borrowed.
static uint64_t subtract(struct scalar *x) {
    const uint64_t difference = add_with_carry(x, x->a, ~x->b, 1);
    return x->flags & FLAG_SAT ? saturate(x->a - x->b, true, x->type) : difference;
}

static uint64_t subtract_with_borrow(struct scalar *x) {
    return add_with_carry(x, x->a, ~x->b, x->c);
}

static uint64_t multiply(struct scalar *x) {
    return x->a * x->b + x->c;
}

static uint64_t multiply_low(struct scalar *x) {
    return add_with_carry(x, x->a * x->b, x->c, x->d);
}

static uint64_t multiply_high(struct scalar *x) {
    const uint128 product = (uint128)exact(x, x->a) * (uint128)exact(x, x->b);
    return add_with_carry(x, type_extend(product >> bit_width(x->type), x->type), x->c, x->d);
}

static int64_t low_24(const struct scalar *x, uint64_t value) {
    return is_signed(x) ? (int64_t)(value << 40) >> 40 : (int64_t)(value & low_mask(24));
}

static uint64_t multiply_24(struct scalar *x) {
    const int64_t product = low_24(x, x->a) * low_24(x, x->b);
    return add_with_carry(x, type_extend(product >> 16 * x->mode, x->type), x->c, 0);
}

// Divides a by b. Division by zero gives a result with every bit set.
static uint64_t divide(struct scalar *x) {
    if (x->b == 0)
        return UINT64_MAX;
    if (!is_signed(x))
        return x->a / x->b;
    return x->b == UINT64_MAX ? -x->a : (uint64_t)((int64_t)x->a / (int64_t)x->b);
}

static uint64_t modulo(struct scalar *x) {
    return x->b == 0 ? UINT64_MAX : x->a - divide(x) * x->b;
}

static uint64_t negate(struct scalar *x) {
    return -x->a;
}

static uint64_t absolute(struct scalar *x) {
    return (int64_t)x->a < 0 ? -x->a : x->a;
}

static uint64_t rectify(const struct scalar *x, uint64_t value) {
    return x->flags & FLAG_RELU && exact(x, value) < 0 ? 0 : value;
}

static uint64_t minimum(struct scalar *x) {
    return rectify(x, exact(x, x->a) < exact(x, x->b) ? x->a : x->b);
}

static uint64_t maximum(struct scalar *x) {
    return rectify(x, exact(x, x->a) > exact(x, x->b) ? x->a : x->b);
}

static uint64_t add_distance(struct scalar *x) {
    return x->c + maximum(x) - minimum(x);
}

static uint64_t byte_of(const struct scalar *x, int index) {
    return type_extend(x->b >> 8 * index, x->source_type == TYPE_S32 ? TYPE_S8 : TYPE_U8);
}

static uint64_t dot_bytes(struct scalar *x) {
    uint64_t sum = x->c;
    for (int i = 0; i < 4; i++)
        sum += type_extend(x->a >> 8 * i, is_signed(x) ? TYPE_S8 : TYPE_U8) * byte_of(x, i);
    return sum;
}

static uint64_t dot_shorts(struct scalar *x) {
    uint64_t sum = x->c;
    for (int i = 0; i < 2; i++)
        sum += type_extend(x->a >> 16 * i, is_signed(x) ? TYPE_S16 : TYPE_U16) *
               byte_of(x, 2 * x->mode + i);
    return sum;
}

// Returns the absolute differences of packed parts, for the video instructions that the SIMD
// intrinsics compile to. With `sums` (.add), returns c plus their sum.
static uint64_t distances(const struct scalar *x, enum type part, bool sums) {
    uint64_t result = sums ? x->c : 0;
    for (int shift = 0; shift < 32; shift += bit_width(part)) {
        const uint64_t difference =
            type_extend(x->a >> shift, part) - type_extend(x->b >> shift, part);
        const uint64_t distance = (int64_t)difference < 0 ? -difference : difference;
        result += distance << (sums ? 0 : shift);
    }
    return result;
}

static uint64_t byte_distances(struct scalar *x) {
    return distances(x, is_signed(x) ? TYPE_S8 : TYPE_U8, false);
}

static uint64_t add_byte_distances(struct scalar *x) {
    return distances(x, is_signed(x) ? TYPE_S8 : TYPE_U8, true);
}

static uint64_t short_distances(struct scalar *x) {
    return distances(x, is_signed(x) ? TYPE_S16 : TYPE_U16, false);
}

static uint64_t add_short_distances(struct scalar *x) {
    return distances(x, is_signed(x) ? TYPE_S16 : TYPE_U16, true);
}

// Makes the row of a video instruction. Its opcode has three types, which must be the same; `name`
// includes the first.
#define VIDEO(name, TYPE, ...)                                                                     \
    { name, TYPES(TYPE), "tttt", __VA_ARGS__, .source_types = TYPES(TYPE), INTEGER }
#define INTEGER .class = CLASS_INTEGER
#define MOVE .class = CLASS_MOVE

const struct operation integer_operations[] = {
    {"add", INTEGER_TYPES | SHORT_PAIR_TYPES, "ttt", add, FLAG_CC, INTEGER, .algebra = ALGEBRA_ADD},
    {"add", TYPES(S32), "ttt", add, FLAG_SAT, INTEGER},
    {"addc", WIDE_TYPES, "tttc", add, FLAG_CC, INTEGER},
    {"sub", INTEGER_TYPES, "ttt", subtract, FLAG_CC, INTEGER, .algebra = ALGEBRA_SUB},
    {"sub", TYPES(S32), "ttt", subtract, FLAG_SAT, INTEGER},
    {"subc", WIDE_TYPES, "tttc", subtract_with_borrow, FLAG_CC, INTEGER},
    {"mul.lo", INTEGER_TYPES, "ttt", multiply, INTEGER, .algebra = ALGEBRA_MUL},
    {"mul.hi", INTEGER_TYPES, "ttt", multiply_high, INTEGER},
    {"mul.wide", NARROW_TYPES, "wtt", multiply, INTEGER, .algebra = ALGEBRA_MUL},
    {"mad.lo", INTEGER_TYPES, "tttt", multiply_low, FLAG_CC, INTEGER, .algebra = ALGEBRA_MAD},
    {"mad.hi", INTEGER_TYPES, "tttt", multiply_high, FLAG_CC, INTEGER},
    {"mad.hi", TYPES(S32), "tttt", multiply_high, FLAG_SAT, INTEGER},
    {"mad.wide", NARROW_TYPES, "wttw", multiply, INTEGER, .algebra = ALGEBRA_MAD},
    {"madc.lo", WIDE_TYPES, "ttttc", multiply_low, FLAG_CC, INTEGER},
    {"madc.hi", WIDE_TYPES, "ttttc", multiply_high, FLAG_CC, INTEGER},
    {"mul24", WORD_TYPES, "ttt", multiply_24, .modes = "lo hi", INTEGER},
    {"mad24", WORD_TYPES, "tttt", multiply_24, FLAG_SAT, .modes = "lo hi", INTEGER},
    {"div", INTEGER_TYPES, "ttt", divide, INTEGER},
    {"rem", INTEGER_TYPES, "ttt", modulo, INTEGER},
    {"sad", INTEGER_TYPES, "tttt", add_distance, INTEGER},
    {"dp4a", WORD_TYPES, "uuuu", dot_bytes, .source_types = WORD_TYPES, INTEGER},
    {"dp2a", WORD_TYPES, "uuuu", dot_shorts, .source_types = WORD_TYPES, .modes = "lo hi", INTEGER},
    VIDEO("vabsdiff4.u32", U32, add_byte_distances, .modes = "add"),
    VIDEO("vabsdiff4.u32", U32, byte_distances),
    VIDEO("vabsdiff4.s32", S32, add_byte_distances, .modes = "add"),
    VIDEO("vabsdiff4.s32", S32, byte_distances),
    VIDEO("vabsdiff2.u32", U32, add_short_distances, .modes = "add"),
    VIDEO("vabsdiff2.u32", U32, short_distances),
    VIDEO("vabsdiff2.s32", S32, add_short_distances, .modes = "add"),
    VIDEO("vabsdiff2.s32", S32, short_distances),
    {"neg", SIGNED_TYPES, "tt", negate, MOVE},
    {"abs", SIGNED_TYPES, "tt", absolute, MOVE},
    {"min", INTEGER_TYPES | SHORT_PAIR_TYPES, "ttt", minimum, FLAG_RELU, MOVE},
    {"max", INTEGER_TYPES | SHORT_PAIR_TYPES, "ttt", maximum, FLAG_RELU, MOVE},
    {0},
};
