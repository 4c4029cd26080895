// Computes one warp's matrix product D = A B + C, for mma, wmma and wgmma.
//
// Sums are kept in double and rounded once, which is exact for integers. For floating-point types
// the hardware keeps fewer bits, by a rule that differs between cards: docs/agreement.md has the
// bound. In fp64 each sum is a chain of FMAs, here and on the hardware.
#ifndef GRADER_SIM_TENSOR_PRODUCT_H
#define GRADER_SIM_TENSOR_PRODUCT_H

#include "grader/sim/tensor/fragment.h"

enum { MOST_OF_A = 16 * 64, MOST_OF_B = 32 * 256, MOST_SUMS = 16 * 256 };

// One matrix operand of a product, and where its elements lie in the row-major matrix. Element e of
// lane l has the index of_element[e] + of_lane[l].
struct factor {
    struct fragment fragment;
    uint32_t first_operand;
    uint32_t element_count; // per lane
    uint16_t of_element[FRAGMENT_MAX_REGISTERS];
    uint16_t of_lane[WARP_SIZE];
};

struct product {
    struct shape shape;
    struct factor inputs[MATRIX_C + 1], d;
    bool saturates;
    int rounding; // for fp64: the mode to pass to fesetround
};

// The row-major matrices of one product, and which sums come from unwritten memory. The rows and
// columns that pad a tile may be unwritten; that is no error as long as their results are not used.
struct matrices {
    double a[MOST_OF_A], b[MOST_OF_B], sums[MOST_SUMS];
    const struct instruction *origin; // the one that read unwritten memory, or NULL
    bool is_unwritten[MOST_SUMS];
};

// Adds operand 0 as the result D. Set the product's shape first.
void add_result(struct decoder *decoder, struct product *product, const struct element *element);
// Adds operand `index` as the input A, B or C. Call add_result first.
void add_factor(struct decoder *decoder, struct product *product, enum matrix matrix,
                const struct element *element, uint32_t index);

double element_value(uint64_t bits, const struct element *element);

// Reads A, B or C from the warp's registers into `matrices`. The instruction's `detail` must start
// with a `struct product`.
void read_factor(struct matrices *matrices, const struct warp *warp,
                 const struct instruction *instruction, enum matrix matrix);
// Marks as unwritten every sum that depends on element `index` of the given matrix.
void mark_unwritten(struct matrices *matrices, struct shape shape, enum matrix matrix,
                    uint32_t index, const struct instruction *origin);
// Adds A B to the sums, and writes them to the instruction's outputs. The instruction's `detail`
// must start with a `struct product`.
void multiply(struct warp *warp, const struct instruction *instruction, struct matrices *matrices);

#endif
