// The formats that GPUs compute in, and exact conversions to and from them.
#ifndef COMMON_NUMBER_H
#define COMMON_NUMBER_H

#include <stddef.h>
#include <stdint.h>

// An array can hold those from PRECISION_COUNT on, but tables of rates and counts have no entry for
// them. bf16 runs on the fp16 units, and is counted with fp16. The integers are for tensor cores.
enum precision {
    PRECISION_FP16,
    PRECISION_FP32,
    PRECISION_FP64,
    PRECISION_COUNT,
    PRECISION_BF16 = PRECISION_COUNT,
    PRECISION_INT8,
    PRECISION_INT32,
};

// Of a floating-point precision.
enum precision precision_counted_as(enum precision precision);
const char *precision_name(enum precision precision);
size_t precision_bytes(enum precision precision);

// Rounds to nearest, ties to even, once: there is no detour through float.
uint16_t half_from_double(double value);
double half_to_double(uint16_t bits);

// Element `index` of an array of that precision. Storing rounds to nearest; an integer has to hold
// the value.
double number_load(const void *array, size_t index, enum precision precision);
void number_store(void *array, size_t index, enum precision precision, double value);

#endif
