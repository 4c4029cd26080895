// Finds the functions and shared variables that a kernel can reach, and gives variables addresses.
#include <string.h>

#include "common/rounding.h"
#include "grader/sim/decode/builder.h"

// A gap after each shared variable turns an overrun into an error. The gap's size keeps every
// address in the same bank, and at the same alignment, as it would be without gaps.
enum { SHARED_GAP_BYTES = 1024, SIZE_CAP_BYTES = 1 << 28 };

struct search {
    struct builder *builder;
    uint64_t shared_end;
    uint32_t dynamic_align_bytes;
    GPtrArray *dynamic;
    bool calls_indirectly;
};

// Reserves aligned space at `*end`, and returns its offset. `*end` stops growing at SIZE_CAP_BYTES,
// which is more than any launch can have.
static uint32_t append(uint64_t *end, uint64_t size_bytes, uint32_t align_bytes) {
    const uint64_t offset = round_up(*end, align_bytes);
    *end = MIN(offset + size_bytes, SIZE_CAP_BYTES);
    return offset;
}

static void set_offset(GHashTable *offsets, const struct ptx_variable *variable, uint32_t offset) {
    g_hash_table_insert(offsets, (void *)variable, GUINT_TO_POINTER(offset));
}

bool find_offset(uint32_t *offset, GHashTable *offsets, const struct ptx_variable *variable) {
    void *found = NULL;
    const bool is_there = g_hash_table_lookup_extended(offsets, variable, NULL, &found);
    *offset = GPOINTER_TO_UINT(found);
    return is_there;
}

static void reach_shared(struct search *search, const struct ptx_variable *variable) {
    struct builder *builder = search->builder;
    struct sim_program *program = builder->program;
    if (variable->is_extern) {
        search->dynamic_align_bytes = MAX(search->dynamic_align_bytes, variable->align_bytes);
        g_ptr_array_add(search->dynamic, (void *)variable);
    } else if (!g_hash_table_contains(builder->shared_offsets, variable)) {
        const struct shared_variable placed = {
            variable,
            append(&search->shared_end, variable->size_bytes + SHARED_GAP_BYTES,
                   variable->align_bytes),
            MIN(variable->size_bytes, SIZE_CAP_BYTES),
        };
        g_array_append_val(program->shared_variables, placed);
        program->static_shared_bytes =
            MIN(program->static_shared_bytes + placed.size_bytes, SIZE_CAP_BYTES);
        set_offset(builder->shared_offsets, variable, placed.offset_bytes);
    }
}

static void reach_function(struct builder *builder, const struct ptx_function *source) {
    struct function **function = &builder->program->functions[source->index];
    if (*function || !source->is_defined)
        return;
    *function = builder_allocate(builder, sizeof **function);
    (*function)->source = source;
    (*function)->library_line = NO_LINE;
    g_ptr_array_add(builder->reached, *function);
}

static void reach_operands(struct search *search, const struct ptx_operand *operands,
                           uint32_t count) {
    for (const struct ptx_operand *operand = operands; count--; operand++) {
        if (operand->kind == PTX_FUNCTION && !operand->function->is_kernel)
            reach_function(search->builder, operand->function);
        else if (operand->kind == PTX_VARIABLE && operand->variable->space == PTX_SHARED)
            reach_shared(search, operand->variable);
        else if (operand->kind == PTX_ADDRESS || operand->kind == PTX_VECTOR)
            reach_operands(search, operand->items, operand->item_count);
    }
}

// Marks every device function as reachable if the instruction is an indirect call, since the
// function pointer may come from another kernel.
static void reach_indirectly(struct search *search, const struct ptx_instruction *instruction) {
    if (search->calls_indirectly || !g_str_has_prefix(instruction->opcode, "call"))
        return;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        search->calls_indirectly |= instruction->operands[i].kind == PTX_REGISTER;
    const GPtrArray *functions = search->builder->module->ptx->functions;
    for (guint i = 0; search->calls_indirectly && i < functions->len; i++) {
        const struct ptx_function *function = functions->pdata[i];
        if (!function->is_kernel)
            reach_function(search->builder, function);
    }
}

void reach_from_kernel(struct builder *builder) {
    g_autoptr(GPtrArray) dynamic = g_ptr_array_new();
    struct search search = {builder, RESERVED_SHARED_BYTES + SHARED_GAP_BYTES, 16,
                            .dynamic = dynamic};
    reach_function(builder, builder->program->kernel);
    for (guint i = 0; i < builder->reached->len; i++) {
        const struct function *function = builder->reached->pdata[i];
        const GArray *code = function->source->instructions;
        for (guint j = 0; j < code->len; j++) {
            const struct ptx_instruction *at = &g_array_index(code, struct ptx_instruction, j);
            reach_operands(&search, at->operands, at->operand_count);
            reach_indirectly(&search, at);
        }
    }
    const uint32_t offset = append(&search.shared_end, 0, search.dynamic_align_bytes);
    builder->program->dynamic_shared_offset = offset;
    builder->program->uses_dynamic_shared = dynamic->len > 0;
    for (guint i = 0; i < dynamic->len; i++)
        set_offset(builder->shared_offsets, dynamic->pdata[i], offset);
}

static struct local_span place_local(struct builder *builder, uint64_t *end,
                                     const struct ptx_variable *variable) {
    const uint32_t offset = append(end, variable->size_bytes, variable->align_bytes);
    set_offset(builder->local_offsets, variable, offset);
    return (struct local_span){offset, MIN(variable->size_bytes, SIZE_CAP_BYTES)};
}

static void place_in_space(struct builder *builder, uint64_t *end, const GPtrArray *variables,
                           enum ptx_space space) {
    for (guint i = 0; i < variables->len; i++) {
        const struct ptx_variable *variable = variables->pdata[i];
        if (variable->space == space)
            place_local(builder, end, variable);
    }
}

// The function's own arrays go last in its frame, so that an access past their end is outside the
// stack and is reported.
void lay_out_locals(struct builder *builder, struct function *function) {
    const struct ptx_function *source = function->source;
    const guint result_count = source->results->len;
    g_hash_table_remove_all(builder->local_offsets);
    function->params =
        builder_allocate(builder, (result_count + source->params->len) * sizeof *function->params);
    uint64_t end = 0;
    for (guint i = 0; i < result_count; i++)
        function->params[i] = place_local(builder, &end, source->results->pdata[i]);
    for (guint i = 0; i < source->params->len; i++) {
        const struct ptx_variable *param = source->params->pdata[i];
        if (source->is_kernel)
            set_offset(builder->param_offsets, param, source->kernel.params[i].offset_bytes);
        else
            function->params[result_count + i] = place_local(builder, &end, param);
    }
    place_in_space(builder, &end, source->variables, PTX_PARAM);
    place_in_space(builder, &end, source->variables, PTX_LOCAL);
    function->local_bytes = end;
}
