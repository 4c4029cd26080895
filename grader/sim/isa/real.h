// Converts between doubles and the bits of each floating-point format, with any rounding mode.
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

// The bit that makes an f64 NaN quiet, and the default f64 NaN. Unlike the narrower formats, f64
// passes on the payload of an input NaN.
#define F64_QUIET UINT64_C(0x0008000000000000)
#define F64_NAN UINT64_C(0xfff8000000000000)

// Returns the value that `bits` represent. `type` is any floating-point type but a packed pair. A
// tf32 has the layout of a float.
double real_value(uint64_t bits, enum type type);
// Rounds a value once, to `type`, and returns its bits. In types narrower than f64, a NaN becomes
// the hardware's NaN, which has every bit set but the sign.
uint64_t real_bits(double value, enum type type, enum rounding rounding);
// Flushes a subnormal to a zero of the same sign. Returns any other value unchanged.
uint64_t real_flush(uint64_t bits, enum type type);
// Returns a mask of the type's sign bit.
uint64_t real_sign(enum type type);
int real_fraction_bits(enum type type); // counts all bits below the exponent, padding too
double real_largest(enum type type);

// Returns a + b rounded to odd: the last bit is set if the sum is inexact. Rounding that sum again,
// to a narrower type, gives the correctly rounded result.
double sum_rounded_to_odd(double a, double b);

#endif
