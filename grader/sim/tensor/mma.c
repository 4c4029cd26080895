// Implements mma and wmma.mma, the matrix products whose operands are all in the warp's registers.
#include "grader/sim/run/block.h"
#include "grader/sim/tensor/product.h"
#include "grader/sim/tensor/tensor.h"

// A sample leaves out the arithmetic, which is slow to simulate and never decides what runs next.
static bool execute(struct warp *warp, const struct instruction *instruction, uint32_t lanes) {
    if (!has_whole_warp(warp, instruction, lanes) || warp->host_thread->launch->sample)
        return true;
    struct matrices matrices;
    matrices.origin = NULL;
    for (enum matrix matrix = MATRIX_A; matrix <= MATRIX_C; matrix++)
        read_factor(&matrices, warp, instruction, matrix);
    multiply(warp, instruction, &matrices);
    return true;
}

// Decodes a product's shape and operands. `types` is in the order of the operands: D, A, B, C.
static void decode_product(struct decoder *decoder, const struct element *const types[4]) {
    struct product *product = decoder_allocate(decoder, sizeof *product);
    product->shape = take_matrix_shape(decoder);
    add_result(decoder, product, types[0]);
    for (enum matrix matrix = MATRIX_A; matrix <= MATRIX_C; matrix++)
        add_factor(decoder, product, matrix, types[1 + matrix], 1 + matrix);
    decoder->instruction->execute = execute;
    decoder->instruction->role = ROLE_COMPUTE;
}

void decode_mma(struct decoder *decoder) {
    const struct element *types[4];
    for (int i = 0; i < 4; i++)
        types[i] = take_element(decoder);
    if (take_choice(decoder, "row col") != 0 || !take(decoder, "col"))
        refuse(decoder);
    decode_product(decoder, types);
}

// Decodes wmma.mma. With fp16 inputs, the opcode names only the types of D and C. The layouts (.row
// and .col) are ignored: they say how the fragments were loaded, which does not change their
// contents.
void decode_wmma_product(struct decoder *decoder) {
    const struct element *d = take_element(decoder);
    const struct element *second = take_element(decoder);
    const struct element *half = element_named("f16");
    take_all(decoder, "row col");
    if (second == half || second->real == TYPE_F32) {
        decode_product(decoder, (const struct element *[]){d, half, half, second});
    } else {
        const struct element *b = take_element(decoder);
        decode_product(decoder, (const struct element *[]){d, second, b, take_element(decoder)});
    }
}
