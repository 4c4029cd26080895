// Resolves names in nested scopes. Registers and variables are declared before use, so they are
// resolved at once. Labels and functions may come later, so they are resolved at the end of the
// module.
#include <stdlib.h>
#include <string.h>

#include "grader/ptx/parser.h"

struct scope {
    struct scope *parent;
    GHashTable *variables; // of declared, by name; each table is made when first needed
    GHashTable *series;    // of declared, for series such as %r<N>, by prefix
    GHashTable *labels;    // of ptx_operand
};

struct declared {
    const struct ptx_variable *variable;
    uint32_t count;
    uint32_t register_number; // from 1, once it has been used
};

struct forward_use {
    struct ptx_operand *operand;
    const struct scope *scope;
};

static void *find(GHashTable *table, const char *name) {
    return table ? g_hash_table_lookup(table, name) : NULL;
}

static void *insert(GHashTable **table, const char *name, const void *value, size_t size_bytes) {
    if (!*table)
        *table = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    void *copy = g_memdup2(value, size_bytes);
    g_hash_table_insert(*table, (char *)name, copy);
    return copy;
}

static void free_scope(void *memory) {
    struct scope *scope = memory;
    g_clear_pointer(&scope->variables, g_hash_table_unref);
    g_clear_pointer(&scope->series, g_hash_table_unref);
    g_clear_pointer(&scope->labels, g_hash_table_unref);
    g_free(scope);
}

void scope_open(struct parser *parser) {
    struct scope *scope = g_new0(struct scope, 1);
    scope->parent = parser->scope;
    parser->scope = scope;
    g_ptr_array_add(parser->scopes, scope);
}

void scope_close(struct parser *parser) {
    parser->scope = parser->scope->parent;
}

void scope_add_variable(struct parser *parser, const struct ptx_variable *variable,
                        uint32_t count) {
    const struct declared declared = {.variable = variable, .count = count};
    GHashTable **table = count ? &parser->scope->series : &parser->scope->variables;
    insert(table, variable->name, &declared, sizeof declared);
}

void scope_add_label(struct parser *parser, const char *name, struct ptx_operand meaning) {
    if (find(parser->scope->labels, name))
        lexer_fail(&parser->lexer, "the label `%.40s` is defined twice", name);
    insert(&parser->scope->labels, name, &meaning, sizeof meaning);
}

// Finds a name such as %r5 in a series %r<N>, or returns NULL. A member gets its own entry only
// when it is first used, so a large N costs no memory.
static struct declared *find_in_series(struct scope *scope, const char *name) {
    if (!scope->series)
        return NULL;
    g_autofree char *prefix = g_strdup(name);
    const size_t length = strlen(name);
    for (size_t cut = length; cut-- > 1 && g_ascii_isdigit(name[cut]) && length - cut < 10;) {
        prefix[cut] = '\0';
        const struct declared *series = find(scope->series, prefix);
        if (series && strtoul(name + cut, NULL, 10) < series->count)
            return insert(&scope->variables, name, series, sizeof *series);
    }
    return NULL;
}

static struct declared *find_declared(struct scope *scope, const char *name) {
    struct declared *declared = NULL;
    for (; scope && !declared; scope = scope->parent) {
        declared = find(scope->variables, name);
        if (!declared)
            declared = find_in_series(scope, name);
    }
    return declared;
}

static void resolve(struct parser *parser, struct ptx_operand *operand) {
    struct declared *declared = find_declared(parser->scope, operand->name);
    if (!declared) {
        const struct forward_use use = {operand, parser->scope};
        g_array_append_val(parser->forward_uses, use);
    } else if (declared->variable->space != PTX_REG) {
        operand->kind = PTX_VARIABLE;
        operand->variable = declared->variable;
    } else {
        GArray *sizes = parser->function->register_bytes;
        const uint8_t bytes = declared->variable->is_opaque ? 0 : declared->variable->size_bytes;
        if (!declared->register_number)
            declared->register_number = g_array_append_val(sizes, bytes)->len;
        operand->kind = PTX_REGISTER;
        operand->index = declared->register_number - 1;
    }
}

void scope_resolve(struct parser *parser, struct ptx_operand *operands, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (operands[i].kind == PTX_NAME)
            resolve(parser, &operands[i]);
}

static void resolve_forward(const struct parser *parser, const struct forward_use *use) {
    struct ptx_operand *operand = use->operand;
    for (const struct scope *scope = use->scope; scope; scope = scope->parent) {
        const struct ptx_operand *label = find(scope->labels, operand->name);
        if (label) {
            *operand = *label;
            return;
        }
    }
    operand->function = find(parser->module->functions_by_name, operand->name);
    if (operand->function)
        operand->kind = PTX_FUNCTION;
}

void scopes_start(struct parser *parser) {
    parser->scopes = g_ptr_array_new_with_free_func(free_scope);
    parser->forward_uses = g_array_new(false, false, sizeof(struct forward_use));
    scope_open(parser);
}

void scopes_finish(struct parser *parser) {
    for (guint i = 0; i < parser->forward_uses->len; i++)
        resolve_forward(parser, &g_array_index(parser->forward_uses, struct forward_use, i));
    g_array_unref(parser->forward_uses);
    g_ptr_array_unref(parser->scopes);
}
