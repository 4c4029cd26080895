// Parses the body of a function: blocks, labels, instructions and their operands.
#include "grader/ptx/parser.h"

static struct ptx_operand parse_operand(struct parser *parser, bool in_call);

// Returns an operand of this `kind` that holds a copy of `items` with their names resolved. Frees
// `items`.
static struct ptx_operand group(struct parser *parser, enum ptx_operand_kind kind, GArray *items) {
    struct ptx_operand operand = {.kind = kind, .item_count = items->len};
    operand.items = parser_own(parser, g_memdup2(items->data, items->len * sizeof operand));
    g_array_unref(items);
    scope_resolve(parser, operand.items, operand.item_count);
    return operand;
}

static GArray *new_items(void) {
    return g_array_new(false, false, sizeof(struct ptx_operand));
}

static void append(GArray *items, struct ptx_operand item) {
    g_array_append_val(items, item);
}

static struct ptx_operand parse_group(struct parser *parser, enum ptx_operand_kind kind,
                                      const char *closer, bool in_call) {
    GArray *items = new_items();
    if (!lexer_at(&parser->lexer, closer) && parser_descend(parser)) {
        do
            append(items, parse_operand(parser, in_call));
        while (lexer_accept(&parser->lexer, ","));
        parser_ascend(parser);
    }
    lexer_expect(&parser->lexer, closer);
    return group(parser, kind, items);
}

// Parses a name with an optional offset, such as `tile+16`.
static struct ptx_operand parse_symbol(struct parser *parser) {
    struct lexer *lexer = &parser->lexer;
    struct ptx_operand symbol = {.kind = PTX_NAME, .negated = lexer_accept(lexer, "!")};
    if (symbol.negated && lexer->kind != TOKEN_WORD)
        return (struct ptx_operand){.kind = PTX_INTEGER, .value = !parse_constant(parser).value};
    symbol.name = parse_name(parser);
    if (lexer_at(lexer, "+") || lexer_at(lexer, "-"))
        symbol.value = parse_integer(parser, UINT64_MAX);
    return symbol;
}

static struct ptx_operand parse_address(struct parser *parser) {
    struct ptx_operand address = parse_group(parser, PTX_ADDRESS, "]", false);
    if (address.item_count == 0) {
        lexer_fail(&parser->lexer, "an address is empty");
        return address;
    }
    address.value = address.items[0].value;
    address.items[0].value = 0;
    return address;
}

static struct ptx_operand parse_single(struct parser *parser, bool in_call) {
    struct lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, "["))
        return parse_address(parser);
    if (lexer_accept(lexer, "{"))
        return parse_group(parser, PTX_VECTOR, "}", false);
    if (in_call && lexer_accept(lexer, "("))
        return parse_group(parser, PTX_LIST, ")", false);
    if (lexer_at(lexer, "!") || (lexer->kind == TOKEN_WORD && !lexer_at(lexer, "WARP_SZ")))
        return parse_symbol(parser);
    return parse_constant(parser);
}

static struct ptx_operand parse_operand(struct parser *parser, bool in_call) {
    const struct ptx_operand first = parse_single(parser, in_call);
    if (!lexer_accept(&parser->lexer, "|"))
        return first;
    GArray *items = new_items();
    append(items, first);
    append(items, parse_symbol(parser));
    return group(parser, PTX_PAIR, items);
}

// Returns `opcode` joined with any modifiers that follow it. Inline PTX may put spaces between
// them.
static const char *parse_modifiers(struct parser *parser, const char *opcode) {
    struct lexer *lexer = &parser->lexer;
    if (lexer->kind != TOKEN_DIRECTIVE)
        return opcode;
    g_autoptr(GString) whole = g_string_new(opcode);
    for (; lexer->kind == TOKEN_DIRECTIVE; lexer_advance(lexer))
        g_string_append(whole, lexer->text->str);
    return g_string_chunk_insert_const(parser->module->strings, whole->str);
}

// Where a statement starts in the text.
struct position {
    size_t offset_bytes;
    uint32_t line;
};

static void parse_instruction(struct parser *parser, const char *opcode, struct ptx_operand *guard,
                              struct position start) {
    struct ptx_instruction instruction = {.opcode = parse_modifiers(parser, opcode),
                                          .guard = guard,
                                          .place = parser->place,
                                          .offset_bytes = start.offset_bytes,
                                          .text_line = start.line};
    const struct ptx_operand operands =
        parse_group(parser, PTX_LIST, ";", g_str_has_prefix(opcode, "call"));
    instruction.operands = operands.items;
    instruction.operand_count = operands.item_count;
    g_array_append_val(parser->function->instructions, instruction);
}

static void parse_guarded(struct parser *parser, struct position start) {
    GArray *items = new_items();
    append(items, parse_symbol(parser));
    struct ptx_operand *guard = group(parser, PTX_LIST, items).items;
    parse_instruction(parser, parse_name(parser), guard, start);
}

static void parse_label(struct parser *parser, const char *name) {
    struct lexer *lexer = &parser->lexer;
    struct ptx_operand meaning = {.kind = PTX_LABEL, .index = parser->function->instructions->len};
    if (lexer_accept(lexer, ".branchtargets")) {
        meaning = parse_group(parser, PTX_TARGETS, ";", false);
    } else if (lexer_accept(lexer, ".callprototype") || lexer_accept(lexer, ".calltargets")) {
        lexer_skip_past(lexer, ";");
        meaning.kind = PTX_NAME;
    }
    meaning.name = name;
    scope_add_label(parser, name, meaning);
}

static void parse_statement(struct parser *parser) {
    struct lexer *lexer = &parser->lexer;
    struct ptx_function *function = parser->function;
    const struct position start = {lexer->offset_bytes, (uint32_t)lexer->line};
    places_notice_asm(parser);
    const bool is_extern = lexer_accept(lexer, ".extern");
    if (is_extern || parser_at_declaration(parser)) {
        parse_declaration(parser, function->variables, is_extern);
    } else if (lexer_at(lexer, "{")) {
        parse_body(parser);
    } else if (lexer_accept(lexer, ".loc")) {
        parse_location(parser);
        if (!function->place)
            function->place = parser->place;
    } else if (lexer_accept(lexer, ".pragma")) {
        lexer_skip_past(lexer, ";");
    } else if (lexer_accept(lexer, "@")) {
        parse_guarded(parser, start);
    } else if (!lexer_accept(lexer, ";")) {
        const char *name = parse_name(parser);
        if (lexer_accept(lexer, ":"))
            parse_label(parser, name);
        else
            parse_instruction(parser, name, NULL, start);
    }
}

void parse_body(struct parser *parser) {
    lexer_expect(&parser->lexer, "{");
    if (!parser_descend(parser))
        return;
    scope_open(parser);
    while (lexer_before(&parser->lexer, "}"))
        parse_statement(parser);
    scope_close(parser);
    parser_ascend(parser);
}
