// Floating-point formats as bits, and rounding into them in any direction.
#ifndef GRADER_SIM_ISA_REAL_H
#define GRADER_SIM_ISA_REAL_H

#include <string.h>

#include "grader/sim/code.h"

#define REINTERPRET(name, to_type, from_type)                                                      \
    ALWAYS_INLINE to_type name(from_type from) {                                                   \
        to_type to;                                                                                \
        memcpy(&to, &from, sizeof to);                                                             \
        return to;                                                                                 \
    }

REINTERPRET(float_from_bits, float, uint32_t)
REINTERPRET(double_from_bits, double, uint64_t)
REINTERPRET(bits_from_float, uint32_t, float)
REINTERPRET(bits_from_double, uint64_t, double)

// Unlike the narrower formats, f64 passes on the payload of a NaN that it is given.
#define F64_QUIET UINT64_C(0x0008000000000000)
#define F64_NAN UINT64_C(0xfff8000000000000)

// `type` is any real type that is not a pair. A tf32 is laid out as a float.
double real_value(uint64_t bits, enum type type);
// Rounds once. A NaN becomes the one that the hardware makes: all ones but the sign, below f64.
uint64_t real_bits(double value, enum type type, enum rounding rounding);
// A subnormal becomes a zero of the same sign.
uint64_t real_flush(uint64_t bits, enum type type);
uint64_t real_sign(enum type type);
int real_fraction_bits(enum type type); // all that lie below the exponent
double real_largest(enum type type);

// a + b, with its last bit set if it is inexact, so that rounding it again does no harm.
double sum_rounded_to_odd(double a, double b);

#endif
