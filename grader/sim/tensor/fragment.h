// Describes how a matrix is spread over the registers of a warp, from sm_75 on.
//
// A matrix is a set of lines: the rows of A, the columns of B, and the rows of C (its columns in
// the shape m8n32k16). It is cut into tiles of eight lines. In a tile, four neighbouring lanes
// share a line, and each holds a run of neighbouring elements. A lane's registers hold its runs,
// tile after tile.
//
// PTX documents this layout for mma. For wmma it is what an H100 does: see
// tests/hardware/tensor.cu.
#ifndef GRADER_SIM_TENSOR_FRAGMENT_H
#define GRADER_SIM_TENSOR_FRAGMENT_H

#include "grader/sim/decode/decoder.h"

enum { TILE_LINES = 8, LINE_LANES = 4, WMMA_MAX_REGISTERS = 8, FRAGMENT_MAX_REGISTERS = 128 };

enum matrix { MATRIX_A, MATRIX_B, MATRIX_C };

struct shape {
    uint16_t m, n, k;
};

struct element {
    const char *name;
    uint8_t bits;
    enum type real; // TYPE_NONE for an integer
    bool is_signed; // for integers only
};

struct fragment {
    const struct element *element;
    uint16_t rows, columns;
    bool lines_are_columns;
    uint8_t run;           // the number of elements in a run
    uint8_t tiles_abreast; // how many tiles alternate along their lines before the next lines start
    uint8_t tile_count;
    uint8_t registers;     // how many registers a lane needs
    uint8_t operand_count; // as `registers`, but wmma repeats fp16 inputs to fill eight registers
};

// The start of a tile: its first line, and how many elements along that line it begins.
struct corner {
    uint32_t line, along;
};

// These two functions take the opcode's shape or its next element type. If there is none, they
// refuse the instruction and return a placeholder.
struct shape take_matrix_shape(struct decoder *decoder);
const struct element *take_element(struct decoder *decoder);
const struct element *element_named(const char *name);

// Returns the layout of one matrix of a product. Refuses the instruction if the shape has no such
// fragment.
struct fragment fragment_of(struct decoder *decoder, enum matrix matrix, struct shape shape,
                            const struct element *element);
// These two functions add the registers of operand `index`. They refuse the instruction if the
// count is wrong for the fragment.
void add_fragment_input(struct decoder *decoder, uint32_t index, const struct fragment *fragment);
void add_fragment_output(struct decoder *decoder, uint32_t index, const struct fragment *fragment);

struct corner tile_corner(const struct fragment *fragment, uint32_t tile);

#endif
