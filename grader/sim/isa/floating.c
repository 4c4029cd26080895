// Computes floating-point arithmetic, one lane at a time.
//
// Everything is computed in double, under the instruction's rounding mode, and then rounded to the
// instruction's type. Rounding twice is harmless in the directed modes. It is also harmless to
// nearest, except for fma, since a double has more than twice the bits. Approximate instructions
// get the nearest value.
#include <math.h>

#include "grader/sim/isa/operation.h"
#include "grader/sim/isa/real.h"

static uint64_t flushed(const struct scalar *x, uint64_t bits) {
    return x->flags & FLAG_FTZ ? real_flush(bits, x->source_type) : bits;
}

double real_input(const struct scalar *x, uint64_t bits) {
    return real_value(flushed(x, bits), x->source_type);
}

// Applies .ftz to a result. It also flushes a value that rounded up to the smallest normal number
// only because subnormals have less precision. To detect that, it rounds twice the value, which is
// above the subnormal range.
static uint64_t flush_result(const struct scalar *x, double value, uint64_t bits) {
    if (real_flush(bits - 1, x->type) == bits - 1)
        return real_flush(bits, x->type);
    const double twice = real_value(real_bits(2 * value, x->type, x->rounding), x->type);
    return real_flush(real_bits(twice / 2, x->type, ROUND_ZERO), x->type);
}

uint64_t real_result(const struct scalar *x, double value) {
    if (x->flags & FLAG_SAT)
        value = value > 0 ? MIN(value, 1) : 0;
    if (x->flags & FLAG_RELU && value <= 0)
        value = 0;
    if (x->flags & FLAG_SATFINITE && fabs(value) > real_largest(x->type))
        value = copysign(real_largest(x->type), value);
    const uint64_t bits = real_bits(value, x->type, x->rounding);
    return x->flags & FLAG_FTZ ? flush_result(x, value, bits) : bits;
}

static uint64_t finish(const struct scalar *x, double value) {
    if (x->type != TYPE_F64 || !isnan(value))
        return real_result(x, value);
    const uint64_t inputs[] = {x->b, x->c, x->a};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        if (isnan(double_from_bits(inputs[i])))
            return inputs[i] | F64_QUIET;
    return F64_NAN;
}

static uint64_t add(struct scalar *x) {
    return finish(x, real_input(x, x->a) + real_input(x, x->b));
}

static uint64_t subtract(struct scalar *x) {
    return finish(x, real_input(x, x->a) - real_input(x, x->b));
}

static uint64_t multiply(struct scalar *x) {
    return finish(x, real_input(x, x->a) * real_input(x, x->b));
}

static uint64_t multiply_add(struct scalar *x) {
    const double a = x->flags & FLAG_NEGATE_PRODUCT ? -real_input(x, x->a) : real_input(x, x->a);
    const double b = real_input(x, x->b);
    const double c = x->flags & FLAG_NEGATE_ADDEND ? -real_input(x, x->c) : real_input(x, x->c);
    if (x->type == TYPE_F64)
        return finish(x, fma(a, b, c));
    return finish(x, x->rounding == ROUND_NEAREST ? sum_rounded_to_odd(a * b, c) : a * b + c);
}

// Divides a by b. div.approx multiplies by the reciprocal of b, which is 0 where it would be
// subnormal.
static uint64_t divide(struct scalar *x) {
    const double a = real_input(x, x->a), b = real_input(x, x->b);
    if (x->flags & FLAG_APPROX && fabs(b) > 0x1p126)
        return finish(x, a * copysign(0, b));
    if (x->type == TYPE_F64 && isnan(a))
        return x->a | F64_QUIET;
    return finish(x, a / b);
}

// Applies a function to the one input. rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 read and write
// only the upper 32 bits.
static uint64_t apply(struct scalar *x, double (*function)(double)) {
    const uint32_t coarse = FLAG_APPROX | FLAG_FTZ;
    if (x->type != TYPE_F64 || (x->flags & coarse) != coarse)
        return finish(x, function(real_input(x, x->a)));
    const uint64_t upper = ~low_mask(32);
    const double value = function(real_input(x, x->a & upper));
    return (isnan(value) ? INT64_MAX : real_result(x, value)) & upper;
}

static double inverse(double value) {
    return 1 / value;
}

static double inverse_root(double value) {
    return 1 / sqrt(value);
}

#define APPLY(name, function)                                                                      \
    static uint64_t name(struct scalar *x) {                                                       \
        return apply(x, function);                                                                 \
    }

APPLY(reciprocal, inverse)
APPLY(root, sqrt)
APPLY(reciprocal_root, inverse_root)
APPLY(sine, sin)
APPLY(cosine, cos)
APPLY(logarithm, log2)
APPLY(power, exp2)
APPLY(hyperbolic_tangent, tanh)

static uint64_t negate(struct scalar *x) {
    return finish(x, -real_input(x, x->a));
}

static uint64_t absolute(struct scalar *x) {
    return finish(x, fabs(real_input(x, x->a)));
}

static uint64_t copy_sign(struct scalar *x) {
    return (x->a & real_sign(x->type)) | (x->b & ~real_sign(x->type));
}

// Returns the minimum or the maximum. -0 counts as less than +0. If just one input is a NaN, the
// result is the other input, unless the opcode has .NaN.
static uint64_t extreme(struct scalar *x, bool wants_least) {
    double a = real_input(x, x->a), b = real_input(x, x->b);
    if (x->flags & FLAG_ABS) {
        a = fabs(a);
        b = fabs(b);
    }
    const bool is_a_less = a < b || (a == b && signbit(a));
    double value = isnan(b) || (!isnan(a) && is_a_less == wants_least) ? a : b;
    if (x->flags & FLAG_NAN && isunordered(a, b))
        value = NAN;
    if (x->flags & FLAG_XORSIGN)
        value = copysign(value, (x->a ^ x->b) & real_sign(x->type) ? -1 : 1);
    return finish(x, value);
}

static uint64_t minimum(struct scalar *x) {
    return extreme(x, true);
}

static uint64_t maximum(struct scalar *x) {
    return extreme(x, false);
}

enum {
    BASIC = FLAG_ROUNDED | FLAG_FTZ | FLAG_SAT,
    APPROXIMATE = FLAG_APPROX | FLAG_FTZ,
    EITHER_WAY = APPROXIMATE | FLAG_ROUNDED,
    EXTREME = FLAG_FTZ | FLAG_NAN | FLAG_XORSIGN | FLAG_ABS,
};

#define FLOPS(count) .class = CLASS_FP32, .flops = (count)
#define SPECIAL .class = CLASS_SPECIAL, .flops = 1
#define MOVE .class = CLASS_MOVE

const struct operation real_operations[] = {
    {"fma", REAL_TYPES, "tttt", multiply_add, BASIC | FLAG_RELU, FLOPS(2)},
    {"mad", FLOAT_TYPES, "tttt", multiply_add, BASIC, FLOPS(2)},
    {"add", REAL_TYPES, "ttt", add, BASIC, FLOPS(1)},
    {"sub", REAL_TYPES, "ttt", subtract, BASIC, FLOPS(1)},
    {"mul", REAL_TYPES, "ttt", multiply, BASIC, FLOPS(1)},
    {"div", FLOAT_TYPES, "ttt", divide, EITHER_WAY | FLAG_FULL, SPECIAL},
    {"rcp", FLOAT_TYPES, "tt", reciprocal, EITHER_WAY, SPECIAL},
    {"sqrt", FLOAT_TYPES, "tt", root, EITHER_WAY, SPECIAL},
    {"rsqrt", FLOAT_TYPES, "tt", reciprocal_root, APPROXIMATE, SPECIAL},
    {"sin", TYPES(F32), "tt", sine, APPROXIMATE, SPECIAL},
    {"cos", TYPES(F32), "tt", cosine, APPROXIMATE, SPECIAL},
    {"lg2", TYPES(F32), "tt", logarithm, APPROXIMATE, SPECIAL},
    {"ex2", TYPES(F32) | HALF_TYPES, "tt", power, APPROXIMATE, SPECIAL},
    {"tanh", TYPES(F32) | HALF_TYPES, "tt", hyperbolic_tangent, FLAG_APPROX, SPECIAL},
    {"neg", REAL_TYPES, "tt", negate, FLAG_FTZ, MOVE},
    {"abs", REAL_TYPES, "tt", absolute, FLAG_FTZ, MOVE},
    {"copysign", FLOAT_TYPES, "ttt", copy_sign, MOVE},
    {"min", REAL_TYPES, "ttt", minimum, EXTREME, MOVE},
    {"max", REAL_TYPES, "ttt", maximum, EXTREME, MOVE},
    {0},
};
