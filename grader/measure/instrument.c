#include "grader/measure/instrument.h"

#include <inttypes.h>

#include "common/card.h"
#include "common/ordering.h"
#include "common/rounding.h"
#include "common/text.h"
#include "grader/runtime/tap/tap.h"
#include "grader/sim/price.h"
#include "grader/toolchain/program.h"

enum { REGISTER_GRAIN = 8, FREE_REGISTERS = 32 }; // up to 32, registers never limit occupancy

struct insertion {
    size_t offset_bytes;
    char *text;
};

// What a thread adds to each total.
struct charge {
    uint64_t of[TAP_TOTAL_COUNT];
    size_t offset_bytes; // of the first instruction that it counts; 0 while it is empty
};

static void insert(GArray *insertions, size_t offset_bytes, char *text) {
    const struct insertion insertion = {offset_bytes, text};
    g_array_append_val(insertions, insertion);
}

// Returns whether each thread of an instruction touches one sector, at the address that it names.
static bool is_mapped(const struct ptx_instruction *instruction) {
    return text_matches("^(ldu?|st|cp\\.async\\.c[ag])\\.", instruction->opcode);
}

static void add_price(struct charge *charge, const struct price *price,
                      const struct ptx_instruction *instruction) {
    const uint64_t bytes = (uint64_t)price->loaded_bytes + price->stored_bytes;
    const uint64_t amounts[TAP_TOTAL_COUNT] = {
        price->flops[PRECISION_FP16],
        price->flops[PRECISION_FP32],
        price->flops[PRECISION_FP64],
        price->tensor_flops,
        price->loaded_bytes,
        price->stored_bytes,
        price->is_unpriced,
        [TAP_UNMAPPED_BYTES] = bytes && !is_mapped(instruction) ? bytes : 0};
    for (int total = 0; total < TAP_TOTAL_COUNT; total++) {
        charge->of[total] += amounts[total];
        if (amounts[total] && !charge->offset_bytes)
            charge->offset_bytes = instruction->offset_bytes;
    }
}

// Inserts PTX that adds `charge` to the totals, and empties `charge`. The warp's first active
// thread adds for the whole warp. `test` is NULL, or PTX that sets %tap_counts in the threads to
// count.
static void settle(GArray *insertions, struct charge *charge, const char *test) {
    if (!charge->offset_bytes)
        return;
    GString *code = g_string_new("{\n.reg .pred %tap_counts, %tap_first;\n"
                                 ".reg .b32 %tap_mask, %tap_word;\n.reg .b64 %tap_row, %tap_sum;\n"
                                 "activemask.b32 %tap_mask;\n"
                                 "mov.u32 %tap_word, %lanemask_lt;\n"
                                 "and.b32 %tap_word, %tap_word, %tap_mask;\n"
                                 "setp.eq.u32 %tap_first, %tap_word, 0;\n");
    if (test)
        g_string_append_printf(
            code, "%svote.sync.ballot.b32 %%tap_mask, %%tap_counts, %%tap_mask;\n", test);
    g_string_append_printf(code,
                           "popc.b32 %%tap_mask, %%tap_mask;\n"
                           "mov.u32 %%tap_word, %%smid;\nand.b32 %%tap_word, %%tap_word, %d;\n"
                           "mov.u64 %%tap_row, " TAP_TOTALS ";\n"
                           "mad.wide.u32 %%tap_row, %%tap_word, %d, %%tap_row;\n",
                           TAP_ROWS - 1, TAP_ROW_BYTES);
    for (int total = 0; total < TAP_TOTAL_COUNT; total++)
        if (charge->of[total])
            g_string_append_printf(code,
                                   "mul.wide.u32 %%tap_sum, %%tap_mask, %" PRIu64 ";\n"
                                   "@%%tap_first red.global.add.u64 [%%tap_row+%d], %%tap_sum;\n",
                                   charge->of[total], 8 * total);
    g_string_append(code, "}\n");
    insert(insertions, charge->offset_bytes, g_string_free(code, false));
    *charge = (struct charge){0};
}

// Returns the name that starts at `text`, after any spaces.
static char *name_at(const char *text) {
    text += strspn(text, " \t\r\n");
    return g_strndup(text, strcspn(text, " \t\r\n+-],;"));
}

// Returns PTX that sets %tap_counts in the threads where an instruction counts: its guard is true,
// and any generic address is global. `source` is the instruction's text.
static char *write_test(const char *source, const struct price *price) {
    g_autofree char *address = price->if_global ? name_at(strchr(source, '[') + 1) : NULL;
    GString *test = g_string_new("");
    if (address)
        g_string_printf(test, "isspacep.global %%tap_counts, %s;\n", address);
    else
        g_string_assign(test, "setp.eq.u32 %tap_counts, 0, 0;\n");
    if (*source == '@') {
        const bool is_negated = source[1] == '!';
        g_autofree char *guard = name_at(source + 1 + is_negated);
        g_string_append_printf(test, "@%s%s setp.ne.u32 %%tap_counts, 0, 0;\n",
                               is_negated ? "" : "!", guard);
    }
    return g_string_free(test, false);
}

// Returns a PTX function that marks a thread's sector in a map, and counts it if it was not marked.
// `counts` is 1, or 0 to do nothing. `map` is 0 for reads and 1 for writes.
// A load comes before the atomic, so that a sector which is used often costs few atomics. It is a
// function because ptxas takes minutes over a kernel that has a thousand copies of this code.
static char *write_marker(void) {
    return g_strdup_printf(
        ".func peaklab_mark(.param .b64 address, .param .b32 counts, .param .b32 map)\n{\n"
        ".reg .pred is_new;\n.reg .b32 is_store, sector, bit, word;\n.reg .b64 at, base;\n"
        "ld.param.b64 at, [address];\nld.param.b32 word, [counts];\nld.param.b32 is_store, [map];\n"
        "shr.u64 at, at, 5;\ncvt.u32.u64 sector, at;\n"
        "and.b32 bit, sector, 31;\nshl.b32 bit, word, bit;\n"
        "shr.u32 word, sector, 5;\nand.b32 word, word, %d;\n"
        "mov.u64 base, " TAP_TOTALS ";\nmad.wide.u32 at, word, 4, base;\n"
        "mad.wide.u32 at, is_store, %d, at;\nadd.u64 at, at, %d;\n"
        "ld.global.u32 word, [at];\nand.b32 word, word, bit;\nsetp.ne.u32 is_new, word, bit;\n"
        "@is_new atom.global.or.b32 word, [at], bit;\nand.b32 word, word, bit;\n"
        "setp.ne.u32 is_new, word, bit;\n"
        "mov.u32 word, %%smid;\nand.b32 word, word, %d;\nmad.wide.u32 at, word, %d, base;\n"
        "mad.wide.u32 at, is_store, 8, at;\n"
        "@is_new red.global.add.u64 [at+%d], %d;\nret;\n}\n",
        TAP_MAP_BYTES / 4 - 1, TAP_MAP_BYTES, TAP_ROWS * TAP_ROW_BYTES, TAP_ROWS - 1, TAP_ROW_BYTES,
        8 * TAP_DISTINCT_READ_BYTES, SECTOR_BYTES);
}

// Returns PTX that calls peaklab_mark for a load or a store. `source` is the instruction's text.
static char *write_mark(const char *source, const struct ptx_instruction *instruction,
                        const struct price *price) {
    const bool is_store = price->stored_bytes > 0;
    // The global address is a store's first operand, and the second of a load or of cp.async.
    g_autofree char *base = name_at(g_strrstr_len(source, strchr(source, ';') - source, "[") + 1);
    g_autofree char *test = write_test(source, price);
    return g_strdup_printf(
        "{\n.reg .pred %%tap_counts;\n.reg .b32 %%tap_word;\n.reg .b64 %%tap_at;\n"
        ".param .b64 tap_address;\n.param .b32 tap_counts;\n.param .b32 tap_map;\n"
        "%sselp.u32 %%tap_word, 1, 0, %%tap_counts;\n"
        "mov.u64 %%tap_at, %s;\nadd.s64 %%tap_at, %%tap_at, %" PRId64 ";\n"
        "st.param.b64 [tap_address], %%tap_at;\nst.param.b32 [tap_counts], %%tap_word;\n"
        "st.param.b32 [tap_map], %d;\ncall peaklab_mark, (tap_address, tap_counts, tap_map);\n}\n",
        test, base, (int64_t)instruction->operands[is_store ? 0 : 1].value, is_store);
}

static void mark_labels(bool *starts_block, const struct ptx_operand *operand) {
    if (operand->kind == PTX_LABEL)
        starts_block[operand->index] = true;
    for (uint32_t i = 0; operand->kind == PTX_TARGETS && i < operand->item_count; i++)
        mark_labels(starts_block, &operand->items[i]);
}

// Returns, for each instruction, whether it starts a basic block. A call ends a block, because the
// called function can exit the thread.
static bool *find_blocks(const GArray *code) {
    static const char *const leaving[] = {"bra", "brx", "ret", "exit", "call", "trap", NULL};
    bool *starts_block = g_new0(bool, code->len + 1);
    for (guint i = 0; i < code->len; i++) {
        const struct ptx_instruction *instruction = &g_array_index(code, struct ptx_instruction, i);
        g_autofree char *name = g_strndup(instruction->opcode, strcspn(instruction->opcode, "."));
        starts_block[i + 1] |= g_strv_contains(leaving, name);
        for (uint32_t j = 0; j < instruction->operand_count; j++)
            mark_labels(starts_block, &instruction->operands[j]);
    }
    return starts_block;
}

static void instrument_function(GArray *insertions, const char *text, const GArray *code,
                                const struct price *prices) {
    g_autofree bool *starts_block = find_blocks(code);
    struct charge block = {0};
    for (guint i = 0; i < code->len; i++) {
        const struct ptx_instruction *instruction = &g_array_index(code, struct ptx_instruction, i);
        if (starts_block[i])
            settle(insertions, &block, NULL);
        const bool stands_alone = instruction->guard || prices[i].if_global;
        struct charge own = {0};
        add_price(stands_alone ? &own : &block, &prices[i], instruction);
        g_autofree char *test =
            own.offset_bytes ? write_test(text + own.offset_bytes, &prices[i]) : NULL;
        settle(insertions, &own, test);
        if ((prices[i].loaded_bytes || prices[i].stored_bytes) && is_mapped(instruction))
            insert(insertions, instruction->offset_bytes,
                   write_mark(text + instruction->offset_bytes, instruction, &prices[i]));
    }
    settle(insertions, &block, NULL);
}

// Limits a kernel to the registers that it had before instrumenting. Skips a kernel that declares
// its own bounds, since those already limit it.
static void hold_registers(GArray *insertions, const char *text, const struct ptx_function *kernel,
                           GHashTable *resources) {
    const struct kernel_resources *had = g_hash_table_lookup(resources, kernel->name);
    const char *body = text + kernel->body_offset_bytes, *header = body;
    while (header > text && *header != ')')
        header--;
    if (!had || g_strstr_len(header, body - header, ".maxn"))
        return;
    const int registers = (int)round_up(had->registers, REGISTER_GRAIN);
    insert(insertions, kernel->body_offset_bytes,
           g_strdup_printf(".maxnreg %d\n", CLAMP(registers, FREE_REGISTERS, 255)));
}

static int by_offset(const void *a, const void *b) {
    const struct insertion *left = a, *right = b;
    return COMPARE(left->offset_bytes, right->offset_bytes);
}

static char *apply(GArray *insertions, const char *text) {
    g_array_sort(insertions, by_offset);
    GString *result = g_string_new("");
    size_t done_bytes = 0;
    for (guint i = 0; i < insertions->len; i++) {
        const struct insertion *insertion = &g_array_index(insertions, struct insertion, i);
        g_string_append_len(result, text + done_bytes,
                            (gssize)(insertion->offset_bytes - done_bytes));
        g_string_append(result, insertion->text);
        g_free(insertion->text);
        done_bytes = insertion->offset_bytes;
    }
    return g_string_free(g_string_append(result, text + done_bytes), false);
}

char *instrument_ptx(const char *text, const struct ptx_module *ptx, GHashTable *resources) {
    static const char last_header_line[] = "\n.address_size 64\n";
    const char *header_end = strstr(text, last_header_line);
    g_assert(header_end); // nvcc wrote the text
    g_autoptr(GArray) insertions = g_array_new(false, false, sizeof(struct insertion));
    insert(insertions, header_end - text + strlen(last_header_line),
           g_strdup_printf(".visible .global .align %d .b8 " TAP_TOTALS "[%d];\n", TAP_ROW_BYTES,
                           TAP_TOTALS_BYTES));
    insert(insertions, header_end - text + strlen(last_header_line), write_marker());
    g_autoptr(GHashTable) prices = sim_prices(ptx);
    for (guint i = 0; i < ptx->functions->len; i++) {
        const struct ptx_function *function = ptx->functions->pdata[i];
        const struct price *own = g_hash_table_lookup(prices, function);
        if (own)
            instrument_function(insertions, text, function->instructions, own);
        if (own && function->is_kernel)
            hold_registers(insertions, text, function, resources);
    }
    return apply(insertions, text);
}
