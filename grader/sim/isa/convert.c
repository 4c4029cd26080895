// Computes conversions (cvt), one lane at a time.
#include <math.h>

#include "grader/sim/isa/operation.h"
#include "grader/sim/isa/real.h"

static uint64_t integer_from_integer(struct scalar *x) {
    if (x->flags & FLAG_SAT)
        return saturate(x->a, type_facts[x->source_type].is_signed, x->type);
    return x->a;
}

// Converts an integer to floating point. For f64 the host does the rounding. For a narrower type,
// the low bits that a double cannot hold are first replaced by one sticky bit.
static uint64_t real_from_integer(struct scalar *x) {
    const bool is_negative = type_facts[x->source_type].is_signed && (int64_t)x->a < 0;
    uint64_t size = is_negative ? -x->a : x->a;
    if (x->type != TYPE_F64 && size >> 53 && size & low_mask(11))
        size = (size & ~low_mask(11)) | 1 << 11;
    if (size == 0)
        return 0;
    return real_result(x, is_negative ? (double)(int64_t)-size : (double)size);
}

// Returns the value to convert. In a conversion, .ftz applies only to f32.
static double source_value(const struct scalar *x) {
    return x->source_type == TYPE_F32 ? real_input(x, x->a) : real_value(x->a, x->source_type);
}

static double integral(const struct scalar *x, double value) {
    static double (*const rounders[])(double) = {nearbyint, trunc, floor, ceil, round};
    return rounders[x->rounding](value);
}

// Converts floating point to an integer, with saturation. A NaN becomes 0, or a value with only the
// top bit set if either type has 64 bits.
static uint64_t integer_from_real(struct scalar *x) {
    const double value = integral(x, source_value(x));
    if (isnan(value))
        return x->source_type == TYPE_F64 || bit_width(x->type) == 64 ? real_sign(x->type) : 0;
    if (value < 0)
        return saturate((uint64_t)(int64_t)MAX(value, -0x1p63), true, x->type);
    return saturate(value < 0x1p64 ? (uint64_t)value : UINT64_MAX, false, x->type);
}

// Returns a NaN of the result's type that has the sign and the top payload bits of `nan`.
static uint64_t carry_payload(const struct scalar *x, uint64_t nan) {
    const int kept = real_fraction_bits(x->type);
    const uint64_t payload = nan << (64 - real_fraction_bits(x->source_type)) >> (64 - kept);
    const uint64_t sign = nan & real_sign(x->source_type) ? real_sign(x->type) : 0;
    return sign | real_bits(INFINITY, x->type, ROUND_NEAREST) | payload;
}

// Converts a NaN. Conversions to and from f64 make it quiet. Conversions that ptxas turns into a
// move or a mask leave it as it is. The rest give the hardware's default NaN.
static uint64_t convert_nan(const struct scalar *x, bool flushes) {
    if (x->type == TYPE_F64 || x->source_type == TYPE_F64) {
        const uint64_t quiet = UINT64_C(1) << (real_fraction_bits(x->type) - 1);
        return carry_payload(x, flushes && x->source_type == TYPE_F32 ? INT32_MAX : x->a) | quiet;
    }
    if (x->type == TYPE_F32 && x->source_type != TYPE_F16 && !x->flags)
        return carry_payload(x, x->a);
    if (x->type == TYPE_TF32 && x->rounding == ROUND_AWAY)
        return x->a & ~low_mask(13);
    return real_result(x, NAN);
}

static uint64_t real_from_real(struct scalar *x) {
    const bool flushes = x->flags & FLAG_FTZ;
    const double value = x->type == TYPE_F16 ? real_value(x->a, x->source_type) : source_value(x);
    if (x->type != TYPE_F32)
        x->flags &= ~FLAG_FTZ;
    if (isnan(value) && !(x->flags & FLAG_SAT))
        return convert_nan(x, flushes);
    return real_result(x, x->flags & FLAG_INTEGRAL ? integral(x, value) : value);
}

// Converts two floats to a packed pair. The first input becomes the upper half.
static uint64_t pair_from_floats(struct scalar *x) {
    x->type = type_facts[x->type].half;
    const uint64_t high = real_from_real(x);
    x->a = x->b;
    return high << bit_width(x->type) | real_from_real(x);
}

static uint64_t pack_saturated(struct scalar *x) {
    const int bits = bit_width(x->type);
    const uint64_t high = saturate(x->a, true, x->type) & low_mask(bits);
    const uint64_t low = saturate(x->b, true, x->type) & low_mask(bits);
    return (x->c << bits | high) << bits | low;
}

enum {
    BYTE_TYPES = TYPES(U8) | TYPES(S8),
    WHOLE_TYPES = INTEGER_TYPES | BYTE_TYPES,
    SINGLE_TYPES = FLOAT_TYPES | TYPES(F16) | TYPES(BF16),
    BYTE_PAIR_TYPES = TYPES(E4M3X2) | TYPES(E5M2X2),
    PAIR_TYPES = BYTE_PAIR_TYPES | TYPES(F16X2) | TYPES(BF16X2),
    NARROWING = FLAG_ROUNDED | FLAG_RELU | FLAG_SATFINITE,
    PLAIN = FLAG_FTZ | FLAG_SAT,
};

#define CONVERT .class = CLASS_CONVERT

const struct operation conversions[] = {
    {"cvt.pack", BYTE_TYPES, "ussu", pack_saturated, FLAG_SAT, TYPES(S32), "b32", CONVERT},
    {"cvt.pack", TYPES(U16) | TYPES(S16), "uss", pack_saturated, FLAG_SAT, TYPES(S32), CONVERT},
    {"cvt", WHOLE_TYPES, "ts", integer_from_integer, 0, WHOLE_TYPES, .class = CLASS_INTEGER,
     .algebra = ALGEBRA_COPY, .moves = 1},
    {"cvt", WHOLE_TYPES, "ts", integer_from_integer, FLAG_SAT, WHOLE_TYPES, CONVERT},
    {"cvt", SINGLE_TYPES, "ts", real_from_integer, PLAIN | FLAG_ROUNDED, WHOLE_TYPES, CONVERT},
    {"cvt", WHOLE_TYPES, "ts", integer_from_real, PLAIN | FLAG_INTEGRAL, SINGLE_TYPES, CONVERT},
    {"cvt", SINGLE_TYPES | TYPES(TF32), "ts", real_from_real, PLAIN | NARROWING | FLAG_INTEGRAL,
     SINGLE_TYPES, CONVERT},
    {"cvt", PAIR_TYPES, "tss", pair_from_floats, NARROWING, TYPES(F32), CONVERT},
    {"cvt", PAIR_TYPES, "ts", real_from_real, NARROWING, PAIR_TYPES, CONVERT},
    {0},
};
