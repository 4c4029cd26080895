#include "grader/sass/flow.h"

#include <string.h>

// Past either limit, a call is taken to return at once.
enum { MOST_CALL_DEPTH = 4, MOST_BLOCKS = 1 << 15 };

#define KERNEL_END UINT32_MAX

// One copy of a function.
struct instance {
    GHashTable *blocks; // by first instruction: the block's index, plus 1
    uint32_t return_to; // a block, or KERNEL_END
    int depth;
};

struct builder {
    const struct sass_instruction *code;
    uint32_t length;
    const bool *starts; // for each instruction, whether a block starts there
    GArray *blocks;
    GPtrArray *owners; // the instance of each block
    GPtrArray *instances;
};

static void free_instance(void *memory) {
    g_hash_table_unref(((struct instance *)memory)->blocks);
    g_free(memory);
}

static struct instance *new_instance(struct builder *builder, uint32_t return_to, int depth) {
    struct instance *instance = g_new(struct instance, 1);
    *instance = (struct instance){g_hash_table_new(NULL, NULL), return_to, depth};
    g_ptr_array_add(builder->instances, instance);
    return instance;
}

// Returns the instance's block that starts at an instruction, and adds it if it is new.
static uint32_t block_at(struct builder *builder, struct instance *instance, uint32_t first) {
    if (first >= builder->length)
        return KERNEL_END;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(instance->blocks, GUINT_TO_POINTER(first)));
    if (!number) {
        struct basic_block block = {first, .end = first + 1};
        while (block.end < builder->length && !builder->starts[block.end])
            block.end++;
        number = g_array_append_val(builder->blocks, block)->len;
        g_ptr_array_add(builder->owners, instance);
        g_hash_table_insert(instance->blocks, GUINT_TO_POINTER(first), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

// Returns the block that an instruction goes to if it is taken. ptxas also writes some plain jumps
// as a CALL, to a local label.
static uint32_t taken_block(struct builder *builder, struct instance *instance, uint32_t index) {
    const struct sass_instruction *last = &builder->code[index];
    if (sass_is(last, "EXIT"))
        return KERNEL_END;
    if (sass_is(last, "RET"))
        return instance->return_to;
    if (last->target == SASS_NO_TARGET || !sass_is(last, "BRA JMP CALL"))
        return block_at(builder, instance, index + 1);
    if (!sass_is(last, "CALL") || strstr(last->operands, "`(.L_"))
        return block_at(builder, instance, last->target);
    const uint32_t after = block_at(builder, instance, index + 1);
    if (instance->depth == MOST_CALL_DEPTH || builder->blocks->len > MOST_BLOCKS)
        return after;
    return block_at(builder, new_instance(builder, after, instance->depth + 1), last->target);
}

static void link_block(struct builder *builder, guint index) {
    struct instance *instance = builder->owners->pdata[index];
    struct basic_block block = g_array_index(builder->blocks, struct basic_block, index);
    const struct sass_instruction *last = &builder->code[block.end - 1];
    block.successors[block.successor_count++] = taken_block(builder, instance, block.end - 1);
    // A branch can also have its condition as an operand, before the label.
    const bool is_conditional =
        last->is_guarded || (sass_is(last, "BRA") && last->operands[0] != '`');
    if (is_conditional && sass_is(last, "BRA JMP CALL EXIT RET"))
        block.successors[block.successor_count++] = block_at(builder, instance, block.end);
    g_array_index(builder->blocks, struct basic_block, index) = block;
}

GArray *flow_of(const GArray *code) {
    const struct sass_instruction *instructions = (const void *)code->data;
    g_autofree bool *starts = g_new0(bool, code->len + 1);
    for (guint i = 0; i < code->len; i++) {
        starts[i + 1] |= sass_is(&instructions[i], "BRA JMP CALL EXIT RET");
        if (instructions[i].target != SASS_NO_TARGET && sass_is(&instructions[i], "BRA JMP CALL"))
            starts[instructions[i].target] = true;
    }
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    g_autoptr(GPtrArray) instances = g_ptr_array_new_with_free_func(free_instance);
    GArray *blocks = g_array_new(false, false, sizeof(struct basic_block));
    struct builder builder = {instructions, code->len, starts, blocks, owners, instances};
    block_at(&builder, new_instance(&builder, KERNEL_END, 0), 0);
    for (guint i = 0; i < blocks->len; i++)
        link_block(&builder, i);
    for (guint i = 0; i < blocks->len; i++) {
        struct basic_block *block = &g_array_index(blocks, struct basic_block, i);
        for (uint32_t j = 0; j < block->successor_count; j++)
            block->successors[j] = MIN(block->successors[j], blocks->len);
    }
    return blocks;
}
