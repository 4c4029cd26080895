// Implements the most common instructions as loops over the warp, which the compiler vectorises.
// Each gives the same bits as its row of the operation tables, and a unit test checks that.
#include <math.h>
#include <string.h>

#include "grader/sim/isa/operation.h"
#include "grader/sim/isa/real.h"

// INDEPENDENT tells the compiler that no lane depends on another, although the result register may
// also be an input.
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

#define SIGNATURE(name)                                                                            \
    VECTORIZED static void name(struct reg *d, const struct reg *a,                                \
                                G_GNUC_UNUSED const struct reg *b,                                 \
                                G_GNUC_UNUSED const struct reg *c)

#define VALUES(name, field, value)                                                                 \
    SIGNATURE(name) {                                                                              \
        INDEPENDENT for (int i = 0; i < WARP_SIZE; i++) d->field[i] = (value);                     \
    }

#define TRUTHS(name, holds)                                                                        \
    SIGNATURE(name) {                                                                              \
        uint32_t truth = 0;                                                                        \
        for (int i = 0; i < WARP_SIZE; i++)                                                        \
            truth |= lane_bits[i] & -(uint32_t)(holds);                                            \
        d->truth = truth;                                                                          \
    }

#define LOGIC(name, value)                                                                         \
    SIGNATURE(name) {                                                                              \
        d->truth = (value);                                                                        \
    }

#define ORDERINGS(field)                                                                           \
    TRUTHS(lt_##field, a->field[i] < b->field[i])                                                  \
    TRUTHS(le_##field, a->field[i] <= b->field[i])                                                 \
    TRUTHS(gt_##field, a->field[i] > b->field[i])                                                  \
    TRUTHS(ge_##field, a->field[i] >= b->field[i])

ALWAYS_INLINE uint32_t choose(bool which, uint32_t if_true, uint32_t if_false) {
    return if_false ^ ((if_true ^ if_false) & -(uint32_t)which);
}

ALWAYS_INLINE uint64_t choose_64(bool which, uint64_t if_true, uint64_t if_false) {
    return if_false ^ ((if_true ^ if_false) & -(uint64_t)which);
}

ALWAYS_INLINE uint32_t float_result(float value) {
    return isnan(value) ? INT32_MAX : bits_from_float(value);
}

ALWAYS_INLINE double double_result(double value, double a, double b, double c) {
    double nan = double_from_bits(F64_NAN);
    nan = isnan(a) ? a : nan;
    nan = isnan(c) ? c : nan;
    nan = isnan(b) ? b : nan;
    return isnan(value) ? double_from_bits(bits_from_double(nan) | F64_QUIET) : value;
}

ALWAYS_INLINE float float_from_half(uint32_t half) {
    const uint32_t size = half & 0x7fff;
    const uint32_t normal = (size << 13) + choose(size >= 0x7c00, 224U << 23, 112U << 23);
    const uint32_t subnormal = bits_from_float((float)(int32_t)size * 0x1p-24F);
    return float_from_bits(choose(size < 0x400, subnormal, normal) | (half & 0x8000) << 16);
}

// Converts a float's bits to f16, rounding to nearest. For a subnormal result, adding 0.5 leaves
// the rounded f16 in the low bits of the sum.
ALWAYS_INLINE uint32_t half_from_float(uint32_t bits) {
    const int32_t size = (int32_t)(bits & INT32_MAX);
    const uint32_t normal = ((uint32_t)size - (112U << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
    const uint32_t subnormal = bits_from_float(float_from_bits(size) + 0.5F) - (126U << 23);
    const uint32_t half = choose(size < 113 << 23, subnormal, MIN(normal, 0x7c00));
    return choose(size > 0x7f800000, 0x7fff, half | (bits >> 16 & 0x8000));
}

// Computes an f16 fma. The product is exact in a float, and the sum is rounded to odd before it is
// rounded to f16.
ALWAYS_INLINE uint32_t half_fma(uint32_t a, uint32_t b, uint32_t c) {
    const float product = float_from_half(a) * float_from_half(b), addend = float_from_half(c);
    const float sum = product + addend;
    const float addend_part = sum - product;
    const float error = (product - (sum - addend_part)) + (addend - addend_part);
    const uint32_t bits = bits_from_float(sum);
    const uint32_t odd = (bits - ((bits_from_float(error) ^ bits) >> 31)) | 1;
    return half_from_float(choose(fabsf(error) > 0, odd, bits));
}

ALWAYS_INLINE uint32_t pair_fma(uint32_t a, uint32_t b, uint32_t c) {
    return half_fma(a, b, c) | half_fma(a >> 16, b >> 16, c >> 16) << 16;
}

#define ONES 0x3c003c00U // 1.0 in both halves of an f16 pair
#define SIGNS 0x80008000U

VALUES(copy_32, u32, a->u32[i])
VALUES(add_32, u32, a->u32[i] + b->u32[i])
VALUES(sub_32, u32, a->u32[i] - b->u32[i])
VALUES(neg_32, u32, -a->u32[i])
VALUES(mul_32, u32, a->u32[i] * b->u32[i])
VALUES(mad_32, u32, a->u32[i] * b->u32[i] + c->u32[i])
VALUES(min_s32, s32, MIN(a->s32[i], b->s32[i]))
VALUES(max_s32, s32, MAX(a->s32[i], b->s32[i]))
VALUES(min_u32, u32, MIN(a->u32[i], b->u32[i]))
VALUES(max_u32, u32, MAX(a->u32[i], b->u32[i]))
VALUES(and_32, u32, a->u32[i] & b->u32[i])
VALUES(or_32, u32, a->u32[i] | b->u32[i])
VALUES(xor_32, u32, a->u32[i] ^ b->u32[i])
VALUES(not_32, u32, ~a->u32[i])
VALUES(shl_32, u32, choose(b->u32[i] < 32, a->u32[i] << (b->u32[i] & 31), 0))
VALUES(shr_u32, u32, choose(b->u32[i] < 32, a->u32[i] >> (b->u32[i] & 31), 0))
VALUES(shr_s32, s32, a->s32[i] >> MIN(b->u32[i], 31))
VALUES(select_32, u32, choose(c->truth &lane_bits[i], a->u32[i], b->u32[i]))
VALUES(div_u32, u32, b->u32[i] ? a->u32[i] / b->u32[i] : UINT32_MAX)
VALUES(rem_u32, u32, b->u32[i] ? a->u32[i] % b->u32[i] : UINT32_MAX)
VALUES(pack_16, u32, (a->u32[i] & 0xffff) | b->u32[i] << 16)

VALUES(copy_64, u64, a->u64[i])
VALUES(add_64, u64, a->u64[i] + b->u64[i])
VALUES(sub_64, u64, a->u64[i] - b->u64[i])
VALUES(mul_64, u64, a->u64[i] * b->u64[i])
VALUES(mad_64, u64, a->u64[i] * b->u64[i] + c->u64[i])
VALUES(and_64, u64, a->u64[i] & b->u64[i])
VALUES(or_64, u64, a->u64[i] | b->u64[i])
VALUES(xor_64, u64, a->u64[i] ^ b->u64[i])
VALUES(shl_64, u64, choose_64(b->u32[i] < 64, a->u64[i] << (b->u32[i] & 63), 0))
VALUES(shr_u64, u64, choose_64(b->u32[i] < 64, a->u64[i] >> (b->u32[i] & 63), 0))
VALUES(shr_s64, s64, a->s64[i] >> MIN(b->u32[i], 63))
VALUES(select_64, u64, choose_64(c->truth &lane_bits[i], a->u64[i], b->u64[i]))
VALUES(wide_s32, s64, (int64_t)a->s32[i] * b->s32[i])
VALUES(wide_u32, u64, (uint64_t)a->u32[i] * b->u32[i])
VALUES(extend_s32, s64, a->s32[i])
VALUES(extend_u32, u64, a->u32[i])
VALUES(truncate_64, u32, (uint32_t)a->u64[i])

VALUES(add_f32, u32, float_result(a->f32[i] + b->f32[i]))
VALUES(sub_f32, u32, float_result(a->f32[i] - b->f32[i]))
VALUES(mul_f32, u32, float_result(a->f32[i] * b->f32[i]))
VALUES(div_f32, u32, float_result(a->f32[i] / b->f32[i]))
VALUES(fma_f32, u32, float_result(fmaf(a->f32[i], b->f32[i], c->f32[i])))
VALUES(neg_f32, u32, float_result(-a->f32[i]))
VALUES(abs_f32, u32, float_result(fabsf(a->f32[i])))
VALUES(sqrt_f32, u32, float_result(sqrtf(a->f32[i])))
VALUES(f32_from_s32, f32, (float)a->s32[i])
VALUES(f32_from_u32, f32, (float)a->u32[i])

VALUES(add_f64, f64, double_result(a->f64[i] + b->f64[i], a->f64[i], b->f64[i], 0))
VALUES(sub_f64, f64, double_result(a->f64[i] - b->f64[i], a->f64[i], b->f64[i], 0))
VALUES(mul_f64, f64, double_result(a->f64[i] * b->f64[i], a->f64[i], b->f64[i], 0))
VALUES(fma_f64, f64,
       double_result(fma(a->f64[i], b->f64[i], c->f64[i]), a->f64[i], b->f64[i], c->f64[i]))

VALUES(add_f16, u32, pair_fma(a->u32[i], ONES, b->u32[i]))
VALUES(sub_f16, u32, pair_fma(a->u32[i], ONES, b->u32[i] ^ SIGNS))
VALUES(mul_f16, u32, pair_fma(a->u32[i], b->u32[i], SIGNS))
VALUES(fma_f16, u32, half_fma(a->u32[i], b->u32[i], c->u32[i]))
VALUES(fma_f16x2, u32, pair_fma(a->u32[i], b->u32[i], c->u32[i]))
VALUES(f32_from_f16, u32, float_result(float_from_half(a->u32[i])))
VALUES(f16_from_f32, u32, half_from_float(a->u32[i]))

TRUTHS(eq_32, a->u32[i] == b->u32[i])
TRUTHS(ne_32, a->u32[i] != b->u32[i])
TRUTHS(eq_64, a->u64[i] == b->u64[i])
TRUTHS(ne_64, a->u64[i] != b->u64[i])
TRUTHS(eq_f32, a->f32[i] == b->f32[i])
TRUTHS(neu_f32, a->f32[i] != b->f32[i])
TRUTHS(ltu_f32, !(a->f32[i] >= b->f32[i]))
TRUTHS(leu_f32, !(a->f32[i] > b->f32[i]))
TRUTHS(gtu_f32, !(a->f32[i] <= b->f32[i]))
TRUTHS(geu_f32, !(a->f32[i] < b->f32[i]))
ORDERINGS(s32)
ORDERINGS(u32)
ORDERINGS(s64)
ORDERINGS(u64)
ORDERINGS(f32)

LOGIC(copy_truth, a->truth)
LOGIC(not_truth, ~a->truth)
LOGIC(and_truth, a->truth & b->truth)
LOGIC(or_truth, a->truth | b->truth)
LOGIC(xor_truth, a->truth ^ b->truth)

#define ORDERING_ROWS(type)                                                                        \
    {"setp.lt." #type, lt_##type}, {"setp.le." #type, le_##type}, {"setp.gt." #type, gt_##type}, { \
        "setp.ge." #type, ge_##type                                                                \
    }

// clang-format off
const struct vector_row vector_rows[] = {
    {":copy.b16", copy_32}, {":copy.b32", copy_32}, {":copy.b64", copy_64},
    {":copy.pred", copy_truth}, {":pack.b32.b16", pack_16},
    {"add.s32", add_32}, {"add.u32", add_32}, {"add.s64", add_64}, {"add.u64", add_64},
    {"sub.s32", sub_32}, {"sub.s64", sub_64}, {"neg.s32", neg_32},
    {"mul.lo.s32", mul_32}, {"mul.lo.s64", mul_64}, {"mad.lo.s32", mad_32}, {"mad.lo.s64", mad_64},
    {"mul.wide.s32", wide_s32}, {"mul.wide.u32", wide_u32},
    {"div.u32", div_u32}, {"rem.u32", rem_u32},
    {"min.s32", min_s32}, {"max.s32", max_s32}, {"min.u32", min_u32}, {"max.u32", max_u32},
    {"and.b16", and_32}, {"and.b32", and_32}, {"and.b64", and_64}, {"and.pred", and_truth},
    {"or.b16", or_32}, {"or.b32", or_32}, {"or.b64", or_64}, {"or.pred", or_truth},
    {"xor.b32", xor_32}, {"xor.b64", xor_64}, {"xor.pred", xor_truth},
    {"not.b32", not_32}, {"not.pred", not_truth},
    {"shl.b32", shl_32}, {"shr.u32", shr_u32}, {"shr.s32", shr_s32},
    {"shl.b64", shl_64}, {"shr.u64", shr_u64}, {"shr.s64", shr_s64},
    {"selp.b16", select_32}, {"selp.b32", select_32}, {"selp.u32", select_32},
    {"selp.s32", select_32}, {"selp.f32", select_32}, {"selp.b64", select_64},
    {"selp.f64", select_64},
    {"cvt.s64.s32", extend_s32}, {"cvt.u64.u32", extend_u32}, {"cvt.u32.u64", truncate_64},
    {"cvt.rn.f32.s32", f32_from_s32}, {"cvt.rn.f32.u32", f32_from_u32},
    {"cvt.f32.f16", f32_from_f16}, {"cvt.rn.f16.f32", f16_from_f32},
    {"add.f32", add_f32}, {"add.rn.f32", add_f32}, {"sub.f32", sub_f32}, {"sub.rn.f32", sub_f32},
    {"mul.f32", mul_f32}, {"mul.rn.f32", mul_f32}, {"fma.rn.f32", fma_f32},
    {"div.rn.f32", div_f32}, {"sqrt.rn.f32", sqrt_f32}, {"neg.f32", neg_f32}, {"abs.f32", abs_f32},
    {"add.f64", add_f64}, {"add.rn.f64", add_f64}, {"sub.f64", sub_f64}, {"sub.rn.f64", sub_f64},
    {"mul.f64", mul_f64}, {"mul.rn.f64", mul_f64}, {"fma.rn.f64", fma_f64},
    {"add.f16", add_f16}, {"sub.f16", sub_f16}, {"mul.f16", mul_f16}, {"fma.rn.f16", fma_f16},
    {"add.f16x2", add_f16}, {"sub.f16x2", sub_f16}, {"mul.f16x2", mul_f16},
    {"fma.rn.f16x2", fma_f16x2},
    {"setp.eq.s32", eq_32}, {"setp.ne.s32", ne_32}, {"setp.eq.b32", eq_32}, {"setp.ne.u32", ne_32},
    {"setp.eq.s64", eq_64}, {"setp.ne.s64", ne_64}, {"setp.eq.b64", eq_64},
    {"setp.eq.f32", eq_f32}, {"setp.neu.f32", neu_f32}, {"setp.ltu.f32", ltu_f32},
    {"setp.leu.f32", leu_f32}, {"setp.gtu.f32", gtu_f32}, {"setp.geu.f32", geu_f32},
    ORDERING_ROWS(s32), ORDERING_ROWS(u32), ORDERING_ROWS(s64), ORDERING_ROWS(u64),
    ORDERING_ROWS(f32),
    {0},
};
// clang-format on

static bool are_plain(const struct operand *operands, int count) {
    for (int i = 0; i < count; i++)
        if (operands[i].negated ||
            (operands[i].form == FORM_64) != (type_facts[operands[i].type].bytes == 8))
            return false;
    return true;
}

vector_function *find_vector(const char *opcode, const struct instruction *instruction,
                             const struct operand *out, const struct operand *in) {
    if (instruction->out_count != 1 || !are_plain(out, 1) || !are_plain(in, instruction->in_count))
        return NULL;
    for (const struct vector_row *row = vector_rows; row->opcode; row++)
        if (row->opcode[0] == opcode[0] && strcmp(row->opcode, opcode) == 0)
            return row->function;
    return NULL;
}
