#include "grader/sass/sass.h"

#include <string.h>

// The schedule is in bits 41 to 57 of an instruction's second word, from sm_70 on.
enum { STALL_AT = 41, STAYS_AT = 45, WRITE_AT = 46, READ_AT = 49, AWAITED_AT = 52 };

struct parser {
    struct sass_module *module;
    GArray *code;       // of the current kernel, or NULL
    GHashTable *labels; // of the current kernel: the index of the instruction after each, plus 1
    uint32_t text_line;
};

static struct sass_instruction *instruction_at(GArray *code, guint index) {
    return &g_array_index(code, struct sass_instruction, index);
}

// Sets the targets of the kernel's instructions. An operand names a label as `(.L_x_1).
static void end_kernel(struct parser *parser) {
    for (guint i = 0; parser->code && i < parser->code->len; i++) {
        struct sass_instruction *instruction = instruction_at(parser->code, i);
        const char *start = strstr(instruction->operands, "`(");
        g_autofree char *label = start ? g_strndup(start + 2, strcspn(start + 2, ")")) : NULL;
        const guint number =
            label ? GPOINTER_TO_UINT(g_hash_table_lookup(parser->labels, label)) : 0;
        instruction->target = number && number <= parser->code->len ? number - 1 : SASS_NO_TARGET;
    }
    g_hash_table_remove_all(parser->labels);
}

static void start_kernel(struct parser *parser, const char *name) {
    end_kernel(parser);
    parser->code = g_array_new(false, false, sizeof(struct sass_instruction));
    parser->text_line = 0;
    g_hash_table_insert(parser->module->kernels, g_strdup(name), parser->code);
}

// Parses text such as "@P0 BRA `(.L_x_1) ;".
static void add_instruction(struct parser *parser, char *text) {
    struct sass_instruction instruction = {.text_line = parser->text_line,
                                           .write_scoreboard = SASS_NO_SCOREBOARD,
                                           .read_scoreboard = SASS_NO_SCOREBOARD};
    text[strcspn(text, ";")] = '\0';
    text = g_strstrip(text);
    if (*text == '@') {
        instruction.is_guarded = true;
        text = g_strchug(text + strcspn(text, " "));
    }
    char *operands = text + strcspn(text, " ");
    if (*operands)
        *operands++ = '\0';
    instruction.opcode = g_string_chunk_insert_const(parser->module->strings, text);
    instruction.operands = g_string_chunk_insert(parser->module->strings, operands);
    g_array_append_val(parser->code, instruction);
}

static void set_schedule(struct sass_instruction *instruction, uint64_t word) {
    instruction->stall_cycles = word >> STALL_AT & 15;
    instruction->yields = !(word >> STAYS_AT & 1);
    instruction->write_scoreboard = word >> WRITE_AT & 7;
    instruction->read_scoreboard = word >> READ_AT & 7;
    instruction->awaited_scoreboards = word >> AWAITED_AT & 63;
}

static void parse_line(struct parser *parser, char *line) {
    const bool is_label = !g_ascii_isspace(*line) && g_str_has_suffix(line, ":");
    line = g_strstrip(line);
    if (is_label)
        line[strlen(line) - 1] = '\0';
    if (is_label && g_str_has_prefix(line, ".text."))
        start_kernel(parser, line + strlen(".text."));
    else if (!parser->code)
        return;
    else if (is_label)
        g_hash_table_insert(parser->labels, g_strdup(line),
                            GUINT_TO_POINTER(parser->code->len + 1));
    else if (g_str_has_prefix(line, "//## ") && strstr(line, ", line "))
        parser->text_line = (uint32_t)g_ascii_strtoull(strstr(line, ", line ") + 7, NULL, 10);
    else if (g_str_has_prefix(line, "/* 0x") && parser->code->len > 0)
        set_schedule(instruction_at(parser->code, parser->code->len - 1),
                     g_ascii_strtoull(line + 3, NULL, 16));
    else if (g_str_has_prefix(line, "/*") && strstr(line, "*/"))
        add_instruction(parser, strstr(line, "*/") + 2);
}

struct sass_module *sass_parse(const char *text) {
    struct sass_module *module = g_new(struct sass_module, 1);
    module->kernels =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    module->strings = g_string_chunk_new(4096);
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct parser parser = {module, .labels = labels};
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (char **line = lines; *line; line++)
        parse_line(&parser, *line);
    end_kernel(&parser);
    return module;
}

void sass_free(struct sass_module *module) {
    if (!module)
        return;
    g_hash_table_unref(module->kernels);
    g_string_chunk_free(module->strings);
    g_free(module);
}

bool sass_is(const struct sass_instruction *instruction, const char *names) {
    const size_t length = strcspn(instruction->opcode, ".");
    for (const char *name = names; *name; name += strspn(name, " ")) {
        const size_t name_length = strcspn(name, " ");
        if (name_length == length && strncmp(name, instruction->opcode, length) == 0)
            return true;
        name += name_length;
    }
    return false;
}
