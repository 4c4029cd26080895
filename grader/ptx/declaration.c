// Parses declarations of registers, variables and parameters, with their initial values.
#include <string.h>

#include "grader/ptx/parser.h"

#define MAX_VARIABLE_BYTES (UINT64_C(1) << 40)
enum { MAX_ALIGN_BYTES = 1 << 20 };

static const char *const space_names[] = {
    [PTX_REG] = ".reg",       [PTX_GLOBAL] = ".global", [PTX_CONST] = ".const",
    [PTX_SHARED] = ".shared", [PTX_LOCAL] = ".local",   [PTX_PARAM] = ".param",
};

// The space, type and alignment that the directives before a name specify.
struct specifier {
    struct ptx_variable variable;
    uint32_t element_bytes;
    uint32_t vector_length;
    bool is_real;
};

static int find_space(const struct lexer *lexer) {
    for (size_t i = 0; i < G_N_ELEMENTS(space_names); i++)
        if (lexer_at(lexer, space_names[i]))
            return (int)i;
    return -1;
}

bool parser_at_declaration(const struct parser *parser) {
    return find_space(&parser->lexer) >= 0;
}

static bool accept_type(struct specifier *specifier, struct lexer *lexer) {
    static const struct {
        const char *name;
        uint32_t bytes;
    } types[] = {
        {".pred", 1},   {".b8", 1},      {".u8", 1},         {".s8", 1},    {".b16", 2},
        {".u16", 2},    {".s16", 2},     {".f16", 2},        {".bf16", 2},  {".b32", 4},
        {".u32", 4},    {".s32", 4},     {".f32", 4},        {".f16x2", 4}, {".bf16x2", 4},
        {".b64", 8},    {".u64", 8},     {".s64", 8},        {".f64", 8},   {".b128", 16},
        {".texref", 8}, {".surfref", 8}, {".samplerref", 8},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (!lexer_accept(lexer, types[i].name))
            continue;
        specifier->element_bytes = types[i].bytes;
        specifier->is_real = types[i].name[1] == 'f' && types[i].bytes >= 4;
        specifier->variable.is_opaque = g_str_has_suffix(types[i].name, "ref");
        return true;
    }
    return false;
}

static uint32_t parse_alignment(struct parser *parser) {
    const uint32_t bytes = parse_literal(parser, MAX_ALIGN_BYTES);
    if (bytes == 0 || (bytes & (bytes - 1)))
        lexer_fail(&parser->lexer, "an alignment must be a power of two");
    return bytes;
}

static void parse_attribute(struct specifier *specifier, struct parser *parser) {
    struct lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, ".align")) {
        specifier->variable.align_bytes = parse_alignment(parser);
    } else if (lexer_at(lexer, ".v2") || lexer_at(lexer, ".v4") || lexer_at(lexer, ".v8")) {
        specifier->vector_length = lexer->text->str[2] - '0';
        lexer_advance(lexer);
    } else if (lexer_accept(lexer, ".attribute")) {
        lexer_expect(lexer, "(");
        specifier->variable.is_managed = lexer_at(lexer, ".managed");
        lexer_skip_past(lexer, ")");
        lexer_accept(lexer, ")");             // .unified has brackets of its own
    } else if (lexer_accept(lexer, ".ptr")) { // what follows describes the memory pointed to
        if (find_space(lexer) >= 0)
            lexer_advance(lexer);
        if (lexer_accept(lexer, ".align"))
            parse_alignment(parser);
    } else if (!accept_type(specifier, lexer)) {
        lexer_fail_expecting(lexer, "a type");
    }
}

static struct specifier parse_specifier(struct parser *parser) {
    struct lexer *lexer = &parser->lexer;
    struct specifier specifier = {.vector_length = 1};
    struct ptx_variable *variable = &specifier.variable;
    if (parser_at_declaration(parser))
        variable->space = find_space(lexer);
    else
        lexer_fail_expecting(lexer, "a state space");
    lexer_advance(lexer);
    while (lexer->kind == TOKEN_DIRECTIVE)
        parse_attribute(&specifier, parser);
    if (!specifier.element_bytes)
        lexer_fail_expecting(lexer, "a type");
    variable->size_bytes = specifier.element_bytes * specifier.vector_length;
    variable->align_bytes = MAX(variable->align_bytes, MAX(variable->size_bytes, 1));
    variable->is_opaque |= variable->space == PTX_REG && specifier.vector_length > 1;
    return specifier;
}

static struct ptx_variable *parse_declarator(struct parser *parser,
                                             const struct specifier *specifier) {
    struct lexer *lexer = &parser->lexer;
    struct ptx_variable *variable =
        parser_own(parser, g_memdup2(&specifier->variable, sizeof *variable));
    variable->name = parse_name(parser);
    uint32_t count = 0;
    if (lexer_accept(lexer, "<")) {
        count = parse_literal(parser, INT32_MAX);
        lexer_expect(lexer, ">");
        variable->is_opaque |= variable->space != PTX_REG;
    }
    while (lexer_accept(lexer, "[")) {
        const uint64_t most = MAX_VARIABLE_BYTES / MAX(variable->size_bytes, 1);
        variable->size_bytes *= lexer_at(lexer, "]") ? 0 : parse_integer(parser, most);
        variable->is_opaque |= variable->space == PTX_REG;
        lexer_expect(lexer, "]");
    }
    scope_add_variable(parser, variable, count);
    return variable;
}

struct initializer {
    const struct specifier *specifier;
    GByteArray *bytes;
    GArray *relocations;
};

// Parses an address in an initial value: `name` or `generic(name)`, with an optional `+ offset`.
static void parse_relocation(struct initializer *initializer, struct parser *parser,
                             uint32_t shift_bits) {
    struct lexer *lexer = &parser->lexer;
    struct ptx_relocation relocation = {
        .offset_bytes = initializer->bytes->len,
        .size_bytes = MIN(initializer->specifier->element_bytes, sizeof(uint64_t)),
        .shift_bits = shift_bits,
        .target = {.kind = PTX_NAME, .name = parse_name(parser)},
    };
    if (strcmp(relocation.target.name, "generic") == 0 && lexer_accept(lexer, "(")) {
        relocation.target.name = parse_name(parser);
        lexer_expect(lexer, ")");
    }
    if (lexer_at(lexer, "+") || lexer_at(lexer, "-"))
        relocation.target.value = parse_integer(parser, UINT64_MAX);
    g_array_append_val(initializer->relocations, relocation);
}

// Parses the rest of a masked value, such as 0xFF00(x), which means the second byte of x.
static uint64_t parse_masked(struct initializer *initializer, struct parser *parser,
                             uint64_t mask) {
    const uint32_t shift_bits = mask ? __builtin_ctzll(mask) : 0;
    uint64_t value = 0;
    if (parser->lexer.kind == TOKEN_WORD)
        parse_relocation(initializer, parser, shift_bits);
    else
        value = (parse_integer(parser, UINT64_MAX) & mask) >> shift_bits;
    lexer_expect(&parser->lexer, ")");
    return value;
}

static void parse_element(struct initializer *initializer, struct parser *parser) {
    const struct specifier *specifier = initializer->specifier;
    uint64_t bits[2] = {0};
    if (parser->lexer.kind == TOKEN_WORD) {
        parse_relocation(initializer, parser, 0);
    } else {
        const struct ptx_operand number = parse_constant(parser);
        bits[0] = number.value;
        if (lexer_accept(&parser->lexer, "("))
            bits[0] = parse_masked(initializer, parser, number.value);
        else if (specifier->is_real)
            bits[0] = ptx_real_bits(&number, specifier->element_bytes);
    }
    g_byte_array_append(initializer->bytes, (const uint8_t *)bits, specifier->element_bytes);
}

static void parse_elements(struct initializer *initializer, struct ptx_variable *variable,
                           struct parser *parser) {
    struct lexer *lexer = &parser->lexer;
    int depth = 0;
    do {
        while (lexer_accept(lexer, "{"))
            variable->is_opaque |= ++depth > 1;
        if (!lexer_at(lexer, "}"))
            parse_element(initializer, parser);
        while (depth > 0 && lexer_accept(lexer, "}"))
            depth--;
    } while (depth > 0 && lexer_accept(lexer, ","));
    if (depth > 0)
        lexer_fail_expecting(lexer, "`}`");
}

static void parse_initializer(struct ptx_variable *variable, struct parser *parser,
                              const struct specifier *specifier) {
    struct initializer initializer = {specifier, g_byte_array_new(),
                                      g_array_new(false, false, sizeof(struct ptx_relocation))};
    parse_elements(&initializer, variable, parser);
    variable->initial_bytes = initializer.bytes->len;
    variable->initial = parser_own(parser, g_byte_array_free(initializer.bytes, false));
    variable->relocation_count = initializer.relocations->len;
    struct ptx_relocation *relocations =
        parser_own(parser, g_array_free(initializer.relocations, false));
    variable->relocations = relocations;
    for (size_t i = 0; i < variable->relocation_count; i++)
        scope_resolve(parser, &relocations[i].target, 1);

    if (variable->size_bytes == 0)
        variable->size_bytes = variable->initial_bytes;
    if (variable->initial_bytes > variable->size_bytes)
        lexer_fail(&parser->lexer, "`%.40s` has more initial values than elements", variable->name);
}

void parse_declaration(struct parser *parser, GPtrArray *variables, bool is_extern) {
    struct specifier specifier = parse_specifier(parser);
    const enum ptx_space space = specifier.variable.space;
    specifier.variable.is_extern = is_extern;
    if (space == PTX_REG && !parser->function)
        lexer_fail(&parser->lexer, "a register is declared outside any function");
    do {
        struct ptx_variable *variable = parse_declarator(parser, &specifier);
        if ((space == PTX_GLOBAL || space == PTX_CONST) && lexer_accept(&parser->lexer, "="))
            parse_initializer(variable, parser, &specifier);
        if (space != PTX_REG)
            g_ptr_array_add(variables, variable);
    } while (lexer_accept(&parser->lexer, ","));
    lexer_expect(&parser->lexer, ";");
}

void parse_parameters(struct parser *parser, GPtrArray *params) {
    struct lexer *lexer = &parser->lexer;
    g_ptr_array_set_size(params, 0);
    if (!lexer_accept(lexer, "(") || lexer_accept(lexer, ")"))
        return;
    do {
        const struct specifier specifier = parse_specifier(parser);
        if (specifier.variable.space != PTX_PARAM && specifier.variable.space != PTX_REG)
            lexer_fail(lexer, "a parameter must be .param or .reg");
        g_ptr_array_add(params, parse_declarator(parser, &specifier));
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ")");
}
