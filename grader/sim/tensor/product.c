// Reads a product's matrices from a warp's registers, multiplies them, and writes the result back.
#include "grader/sim/tensor/product.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#include "grader/sim/isa/real.h"
#include "grader/sim/run/warp.h"

enum { TF32_IGNORED_BITS = 0x1fff };

// The register that holds an element, and the element's lowest bit in it.
struct seat {
    uint32_t operand, shift;
};

static struct seat seat_of(const struct factor *factor, uint32_t element) {
    const uint32_t bits = factor->fragment.element->bits;
    const uint32_t per_register = MAX(32 / bits, 1);
    return (struct seat){factor->first_operand + element / per_register,
                         element % per_register * bits};
}

double element_value(uint64_t bits, const struct element *element) {
    if (element->real == TYPE_F32)
        return float_from_bits((uint32_t)bits);
    const int spare = 64 - element->bits;
    if (element->is_signed)
        return (double)((int64_t)(bits << spare) >> spare);
    bits = bits << spare >> spare;
    if (element->real == TYPE_TF32)
        bits &= ~(uint64_t)TF32_IGNORED_BITS;
    return element->real == TYPE_NONE ? (double)bits : real_value(bits, element->real);
}

static uint64_t bits_of(double value, const struct product *product) {
    const enum type real = product->d.fragment.element->real;
    if (real == TYPE_F32 && !isnan(value))
        return bits_from_float((float)value);
    if (real != TYPE_NONE)
        return real_bits(value, real, ROUND_NEAREST);
    return (uint32_t)(int64_t)(product->saturates ? CLAMP(value, INT32_MIN, INT32_MAX) : value);
}

static void pack(struct warp *warp, const struct instruction *instruction, const double *matrix) {
    const struct product *product = instruction->detail;
    const struct factor *d = &product->d;
    for (uint32_t element = 0; element < d->element_count; element++) {
        const struct seat seat = seat_of(d, element);
        const struct operand operand = instruction->out[seat.operand];
        struct reg *reg = reg_of(warp, operand);
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
            const double value = matrix[d->of_element[element] + d->of_lane[lane]];
            const uint64_t below = seat.shift ? reg_get(reg, operand.form, lane) : 0;
            reg_set(reg, operand.form, lane, below | bits_of(value, product) << seat.shift);
        }
    }
}

// Adds A B to `sums`. In types narrower than fp64 every product is exact, so using an FMA changes
// nothing. `shape.n` is a multiple of 8.
VECTORIZED static void accumulate(double *restrict sums, const double *restrict a,
                                  const double *restrict b, struct shape shape) {
    for (size_t row = 0; row < shape.m; row++)
        for (size_t first = 0; first < shape.n; first += 8)
            for (size_t k = 0; k < shape.k; k++)
                for (size_t column = first; column < first + 8; column++)
                    sums[row * shape.n + column] =
                        fma(a[row * shape.k + k], b[k * shape.n + column],
                            sums[row * shape.n + column]);
}

void mark_unwritten(struct matrices *matrices, struct shape shape, enum matrix matrix,
                    uint32_t index, const struct instruction *origin) {
    if (!matrices->origin)
        memset(matrices->is_unwritten, false, (size_t)shape.m * shape.n);
    matrices->origin = origin;
    if (matrix == MATRIX_A)
        memset(&matrices->is_unwritten[(size_t)(index / shape.k) * shape.n], true, shape.n);
    else if (matrix == MATRIX_B)
        for (uint32_t row = 0; row < shape.m; row++)
            matrices->is_unwritten[row * shape.n + index % shape.n] = true;
    else
        matrices->is_unwritten[index] = true;
}

static uint32_t bytes_of_seat(const struct factor *factor, struct seat seat) {
    return ((1U << MAX(factor->fragment.element->bits / 8, 1)) - 1) << seat.shift / 8;
}

void read_factor(struct matrices *matrices, const struct warp *warp,
                 const struct instruction *instruction, enum matrix matrix) {
    const struct product *product = instruction->detail;
    const struct factor *factor = &product->inputs[matrix];
    double *const targets[] = {matrices->a, matrices->b, matrices->sums};
    for (uint32_t element = 0; element < factor->element_count; element++) {
        const struct seat seat = seat_of(factor, element);
        const struct operand operand = instruction->in[seat.operand];
        const struct reg *reg = reg_of(warp, operand);
        const uint32_t first = factor->of_element[element];
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
            targets[matrix][first + factor->of_lane[lane]] = element_value(
                reg_get(reg, operand.form, lane) >> seat.shift, factor->fragment.element);
        EACH_LANE (lane, reg->suspect)
            if (reg->unwritten[lane] & bytes_of_seat(factor, seat))
                mark_unwritten(matrices, product->shape, matrix, first + factor->of_lane[lane],
                               reg->origin ? reg->origin : instruction);
    }
}

static void pass_on_taint(struct warp *warp, const struct instruction *instruction,
                          const struct matrices *matrices) {
    const struct factor *d = &((const struct product *)instruction->detail)->d;
    const struct reg source = {.origin = matrices->origin, .is_computed = true};
    for (uint32_t element = 0; element < d->element_count; element++) {
        const struct seat seat = seat_of(d, element);
        struct reg *reg = reg_of(warp, instruction->out[seat.operand]);
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
            if (matrices->is_unwritten[d->of_element[element] + d->of_lane[lane]])
                taint_set(warp, reg, lane, reg->unwritten[lane] | bytes_of_seat(d, seat),
                          instruction, &source);
    }
}

void multiply(struct warp *warp, const struct instruction *instruction, struct matrices *matrices) {
    const struct product *product = instruction->detail;
    if (product->rounding != FE_TONEAREST)
        fesetround(product->rounding);
    accumulate(matrices->sums, matrices->a, matrices->b, product->shape);
    if (product->rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    pack(warp, instruction, matrices->sums);
    for (uint32_t i = 0; warp->is_tainted && i < instruction->out_count; i++)
        taint_clear(reg_of(warp, instruction->out[i]), ALL_LANES);
    if (matrices->origin)
        pass_on_taint(warp, instruction, matrices);
}

static void locate_elements(struct factor *factor) {
    const struct fragment *fragment = &factor->fragment;
    const uint32_t line_step = fragment->lines_are_columns ? 1 : fragment->columns;
    const uint32_t along_step = fragment->lines_are_columns ? fragment->columns : 1;
    factor->element_count = fragment->tile_count * fragment->run;
    for (uint32_t element = 0; element < factor->element_count; element++) {
        const struct corner corner = tile_corner(fragment, element / fragment->run);
        factor->of_element[element] =
            corner.line * line_step + (corner.along + element % fragment->run) * along_step;
    }
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        factor->of_lane[lane] =
            lane / LINE_LANES * line_step + lane % LINE_LANES * fragment->run * along_step;
}

static int take_rounding(struct decoder *decoder, const struct element *sums) {
    static const int modes[] = {FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    return modes[sums->real == TYPE_F64 ? 1 + take_choice(decoder, "rn rz rm rp") : 0];
}

void add_result(struct decoder *decoder, struct product *product, const struct element *element) {
    struct instruction *instruction = decoder->instruction;
    product->saturates = element->real == TYPE_NONE && take(decoder, "satfinite");
    product->rounding = take_rounding(decoder, element);
    product->d.fragment = fragment_of(decoder, MATRIX_C, product->shape, element);
    add_fragment_output(decoder, 0, &product->d.fragment);
    if (!decoder->is_refused)
        locate_elements(&product->d);
    instruction->detail = product;
    instruction->class = CLASS_TENSOR;
    instruction->is_arithmetic = true;
    instruction->tensor_flops = 2U * product->shape.m * product->shape.n * product->shape.k;
}

void add_factor(struct decoder *decoder, struct product *product, enum matrix matrix,
                const struct element *element, uint32_t index) {
    struct factor *factor = &product->inputs[matrix];
    factor->fragment = fragment_of(decoder, matrix, product->shape, element);
    factor->first_operand = decoder->instruction->in_count;
    add_fragment_input(decoder, index, &factor->fragment);
    if (!decoder->is_refused)
        locate_elements(factor);
}
