// Fuses a multiply with the adds or subtracts that use it into FMAs, as ptxas does. Instructions
// that name a rounding mode are not fused.
#include <string.h>

#include "grader/sim/decode/builder.h"
#include "grader/sim/isa/operation.h"

struct fusion {
    struct body *body;
    uint32_t *written_at; // for each slot: 1 + the index of the latest instruction that wrote it
    uint32_t *fusible_reads;
    uint32_t block_start;
};

static bool is_loose(const struct instruction *instruction, const char *name) {
    return instruction->operation && instruction->flops && !(instruction->flags & FLAG_ROUNDED) &&
           strcmp(instruction->operation->name, name) == 0;
}

// Returns the multiply that computes operand `side` of a sum. Returns NULL if there is none that
// can be fused, for example because one of its factors has been overwritten since.
static struct instruction *product_in(const struct fusion *fusion, const struct instruction *sum,
                                      int side) {
    const struct operand term = sum->in[side];
    if (term.bank != BANK_FRAME || fusion->body->writes[term.slot] != 1 ||
        fusion->written_at[term.slot] <= fusion->block_start)
        return NULL;
    const uint32_t index = fusion->written_at[term.slot] - 1;
    struct instruction *product = &fusion->body->code[index];
    if (!is_loose(product, "mul") || product->is_guarded || product->type != sum->type ||
        product->flags != (sum->flags & FLAG_FTZ))
        return NULL;
    for (int i = 0; i < 2; i++)
        if (product->in[i].bank == BANK_FRAME && fusion->written_at[product->in[i].slot] > index)
            return NULL;
    return product;
}

static void fuse(struct body *body, struct instruction *sum, struct instruction *product,
                 int side) {
    const uint32_t negation = side == 0 ? FLAG_NEGATE_ADDEND : FLAG_NEGATE_PRODUCT;
    sum->flags |= is_loose(sum, "sub") ? negation : 0;
    sum->in[2] = sum->in[1 - side];
    sum->in[0] = product->in[0];
    sum->in[1] = product->in[1];
    sum->in_count = 3;
    arithmetic_make_fma(sum);
    if (--body->reads[product->out[0].slot] == 0)
        product->execute = NULL;
}

// Handles one add or subtract. The first walk counts the reads of each product that could be fused.
// The second walk fuses a product only if all of its reads can be.
static void visit_sum(struct fusion *fusion, struct instruction *sum, bool is_second_walk) {
    for (int side = 0; side < 2; side++) {
        struct instruction *product = product_in(fusion, sum, side);
        const uint32_t slot = sum->in[side].slot;
        if (product && !is_second_walk) {
            fusion->fusible_reads[slot]++;
        } else if (product && fusion->fusible_reads[slot] == fusion->body->reads[slot]) {
            fusion->fusible_reads[slot]--;
            fuse(fusion->body, sum, product, side);
            return;
        }
    }
}

static void walk(struct fusion *fusion, bool is_second_walk) {
    const struct body *body = fusion->body;
    memset(fusion->written_at, 0, body->slot_count * sizeof *fusion->written_at);
    for (uint32_t i = 0; i < body->length; i++) {
        struct instruction *instruction = &body->code[i];
        if (body->starts_block[i])
            fusion->block_start = i;
        if (is_loose(instruction, "add") || is_loose(instruction, "sub"))
            visit_sum(fusion, instruction, is_second_walk);
        for (int j = 0; j < instruction->out_count; j++)
            fusion->written_at[instruction->out[j].slot] = i + 1;
    }
}

void fuse_products(struct body *body) {
    g_autofree uint32_t *written_at = g_new(uint32_t, body->slot_count);
    g_autofree uint32_t *fusible_reads = g_new0(uint32_t, body->slot_count);
    struct fusion fusion = {body, written_at, .fusible_reads = fusible_reads};
    walk(&fusion, false);
    walk(&fusion, true);
}
