// Decodes matrix shapes and element types, and works out a matrix's layout in a warp's registers.
#include "grader/sim/tensor/fragment.h"

#include <string.h>

#define SHAPE_NAMES                                                                                \
    "m8n8k4 m8n8k16 m8n8k32 m16n8k4 m16n8k8 m16n8k16 m16n8k32 m16n8k64 "                           \
    "m16n16k8 m16n16k16 m32n8k16 m8n32k16"

static const struct shape shapes[] = {
    {8, 8, 4},   {8, 8, 16},  {8, 8, 32},  {16, 8, 4},   {16, 8, 8},  {16, 8, 16},
    {16, 8, 32}, {16, 8, 64}, {16, 16, 8}, {16, 16, 16}, {32, 8, 16}, {8, 32, 16},
};

#define ELEMENT_NAMES "f16 bf16 tf32 f32 f64 e4m3 e5m2 s4 u4 s8 u8 s32"

static const struct element elements[] = {
    {"f16", 16, TYPE_F16, false},  {"bf16", 16, TYPE_BF16, false}, {"tf32", 32, TYPE_TF32, false},
    {"f32", 32, TYPE_F32, false},  {"f64", 64, TYPE_F64, false},   {"e4m3", 8, TYPE_E4M3, false},
    {"e5m2", 8, TYPE_E5M2, false}, {"s4", 4, TYPE_NONE, true},     {"u4", 4, TYPE_NONE, false},
    {"s8", 8, TYPE_NONE, true},    {"u8", 8, TYPE_NONE, false},    {"s32", 32, TYPE_NONE, true},
};

static int take_one_of(struct decoder *decoder, const char *names) {
    const int index = take_choice(decoder, names);
    if (index < 0)
        refuse(decoder);
    return MAX(index, 0);
}

struct shape take_matrix_shape(struct decoder *decoder) {
    return shapes[take_one_of(decoder, SHAPE_NAMES)];
}

const struct element *take_element(struct decoder *decoder) {
    return &elements[take_one_of(decoder, ELEMENT_NAMES)];
}

const struct element *element_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(elements); i++)
        if (strcmp(elements[i].name, name) == 0)
            return &elements[i];
    g_assert_not_reached();
}

static uint32_t line_count(const struct fragment *fragment) {
    return fragment->lines_are_columns ? fragment->columns : fragment->rows;
}

static uint32_t line_length(const struct fragment *fragment) {
    return fragment->lines_are_columns ? fragment->rows : fragment->columns;
}

struct fragment fragment_of(struct decoder *decoder, enum matrix matrix, struct shape shape,
                            const struct element *element) {
    // The hardware computes m8n32k16 as the transpose of m32n8k16.
    const bool is_transposed = shape.m == 8 && shape.n == 32;
    const uint32_t register_bits = MAX(element->bits, 32);
    struct fragment fragment = {
        .element = element,
        .rows = matrix == MATRIX_B ? shape.k : shape.m,
        .columns = matrix == MATRIX_A ? shape.k : shape.n,
        .lines_are_columns = matrix == MATRIX_B || (matrix == MATRIX_C && is_transposed),
        .run = matrix == MATRIX_C ? 2 : register_bits / element->bits,
    };
    const bool has_sixteen_lines = matrix == MATRIX_B ? is_transposed : line_count(&fragment) >= 16;
    const uint32_t lane_elements = fragment.rows * fragment.columns / WARP_SIZE;
    fragment.tiles_abreast = has_sixteen_lines ? 2 : 1;
    fragment.tile_count = lane_elements / fragment.run;
    fragment.registers = lane_elements * element->bits / register_bits;
    fragment.operand_count = fragment.registers;
    if (is_named(decoder, "wmma") && matrix != MATRIX_C && element->real == TYPE_F16)
        fragment.operand_count = WMMA_MAX_REGISTERS;
    const uint32_t most_registers =
        is_named(decoder, "wgmma") ? FRAGMENT_MAX_REGISTERS : WMMA_MAX_REGISTERS;
    if (line_length(&fragment) % (LINE_LANES * fragment.run) != 0 ||
        fragment.run * element->bits < 32 ||
        lane_elements * element->bits > most_registers * register_bits ||
        lane_elements > FRAGMENT_MAX_REGISTERS)
        refuse(decoder);
    return fragment;
}

static enum type register_type(const struct fragment *fragment) {
    const enum type real = fragment->element->real;
    return real == TYPE_F32 || real == TYPE_F64 ? real : TYPE_B32;
}

void add_fragment_input(struct decoder *decoder, uint32_t index, const struct fragment *fragment) {
    const struct ptx_operand *operand = operand_at(decoder, index);
    if (add_inputs(decoder, operand, register_type(fragment)) != fragment->operand_count)
        refuse(decoder);
}

void add_fragment_output(struct decoder *decoder, uint32_t index, const struct fragment *fragment) {
    const struct ptx_operand *operand = operand_at(decoder, index);
    if (add_outputs(decoder, operand, register_type(fragment)) != fragment->operand_count)
        refuse(decoder);
}

struct corner tile_corner(const struct fragment *fragment, uint32_t tile) {
    const uint32_t tile_length = LINE_LANES * fragment->run;
    const uint32_t steps = line_length(fragment) / tile_length;
    const uint32_t abreast = fragment->tiles_abreast;
    return (struct corner){
        .line = (tile / (abreast * steps) * abreast + tile % abreast) * TILE_LINES,
        .along = tile / abreast % steps * tile_length,
    };
}
