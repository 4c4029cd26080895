#include "grader/peak/values.h"

#include <math.h>

#include "grader/sim/isa/real.h"

static const struct {
    enum type type;
    size_t bytes;
} formats[] = {
    [FORMAT_FP64] = {TYPE_F64, 8}, [FORMAT_FP32] = {TYPE_F32, 4},  [FORMAT_TF32] = {TYPE_TF32, 4},
    [FORMAT_FP16] = {TYPE_F16, 2}, [FORMAT_BF16] = {TYPE_BF16, 2}, [FORMAT_INT8] = {TYPE_S8, 1},
    [FORMAT_FP8] = {TYPE_E4M3, 1},
};

size_t format_bytes(enum format format) {
    return formats[format].bytes;
}

void format_store(void *array, size_t index, enum format format, double value) {
    const uint64_t bits = format == FORMAT_INT8
                              ? (uint64_t)lrint(value)
                              : real_bits(value, formats[format].type, ROUND_NEAREST);
    memcpy((char *)array + index * format_bytes(format), &bits, format_bytes(format));
}

double recurrence_seed(size_t index) {
    return (double)(1 + 17 * index % 127) / 128;
}

// Returns v * v + c, rounded once to the format. For 16-bit formats it is exact in a double.
static double step(double v, enum format format) {
    if (format == FORMAT_FP32)
        return fmaf((float)v, (float)v, (float)RECURRENCE_CONSTANT);
    const double next = fma(v, v, RECURRENCE_CONSTANT);
    const enum type type = formats[format].type;
    return format == FORMAT_FP64 ? next : real_value(real_bits(next, type, ROUND_NEAREST), type);
}

double recurrence(double seed, enum format format, uint32_t steps) {
    double v = seed;
    for (uint32_t i = 0; i < steps; i++)
        v = step(v, format);
    return v;
}

uint64_t recurrence_constant_bits(enum format format) {
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof bits / format_bytes(format); i++)
        format_store(&bits, i, format, RECURRENCE_CONSTANT);
    return bits;
}
