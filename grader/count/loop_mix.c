#include "grader/count/loop_mix.h"

#include "common/ordering.h"
#include "common/text.h"

// A shorter loop is taken to be a wait, such as for an mbarrier, and part of the loop round it.
enum { SHORTEST_LOOP = 5, OPCODES_SHOWN = 8 };

struct opcode_count {
    char name[16];
    int count;
};

// Returns the length of the loop that instruction `last` closes, or 0 if it closes none. A branch
// back with no condition only returns from a rare path that the compiler has moved to the end.
static guint loop_length(const GArray *code, guint last) {
    const struct sass_instruction *branch = &g_array_index(code, struct sass_instruction, last);
    const bool has_condition = branch->is_guarded || branch->operands[0] != '`';
    if (!sass_is(branch, "BRA") || !has_condition || branch->target > last)
        return 0;
    const guint length = last + 1 - branch->target;
    return length >= SHORTEST_LOOP ? length : 0;
}

static int most_first(const void *first, const void *second) {
    const struct opcode_count *a = first, *b = second;
    return COMPARE(b->count, a->count);
}

// Returns an array of opcode_count for some instructions, with the most frequent first.
static GArray *count_opcodes(const struct sass_instruction *instructions, guint length) {
    GArray *counts = g_array_new(false, true, sizeof(struct opcode_count));
    for (const struct sass_instruction *at = instructions; at < instructions + length; at++) {
        struct opcode_count opcode = {0};
        text_format(opcode.name, sizeof opcode.name, "%.*s", (int)strcspn(at->opcode, "."),
                    at->opcode);
        guint i = 0;
        while (i < counts->len &&
               strcmp(g_array_index(counts, struct opcode_count, i).name, opcode.name) != 0)
            i++;
        if (i == counts->len)
            g_array_append_val(counts, opcode);
        g_array_index(counts, struct opcode_count, i).count++;
    }
    g_array_sort(counts, most_first);
    return counts;
}

char *describe_loop_mix(const GArray *code) {
    guint first = 0, length = 0, earlier_end = 0;
    for (guint i = 0; i < code->len; i++) {
        const guint this_length = loop_length(code, i), end = i + 1;
        if (this_length > length && end - this_length >= earlier_end) {
            first = end - this_length;
            length = this_length;
        }
        earlier_end = this_length > 0 ? end : earlier_end;
    }
    if (length == 0)
        return NULL;
    const struct sass_instruction *loop = &g_array_index(code, struct sass_instruction, first);
    const char *label = strstr(loop[length - 1].operands, "`(") + 2;
    g_autoptr(GArray) counts = count_opcodes(loop, length);
    g_autoptr(GString) mix = g_string_new("");
    int others = (int)length;
    for (guint i = 0; i < MIN(counts->len, OPCODES_SHOWN); i++) {
        const struct opcode_count *opcode = &g_array_index(counts, struct opcode_count, i);
        text_add_item(mix, ", ", "%d %s", opcode->count, opcode->name);
        others -= opcode->count;
    }
    if (others > 0)
        g_string_append_printf(mix, ", and %d more", others);
    return g_strdup_printf("The longest inner loop, at %.*s, has %u instructions: %s.",
                           (int)strcspn(label, ")"), label, length, mix->str);
}
