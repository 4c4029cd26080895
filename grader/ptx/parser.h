// The state and functions that the PTX parser's files share. Each parse_ function starts at its
// construct's first token, except that parse_file and parse_location start after the directive.
#ifndef GRADER_PTX_PARSER_H
#define GRADER_PTX_PARSER_H

#include "grader/ptx/lexer.h"
#include "grader/ptx/syntax.h"

struct scope;

struct parser {
    struct lexer lexer;
    struct ptx_module *module;
    struct ptx_function *function; // the one being parsed
    int depth;                     // of nested braces and brackets

    struct scope *scope;
    GPtrArray *scopes;
    GArray *forward_uses; // names that may be defined further on

    const struct ptx_place *place; // of the next instruction
    GPtrArray *locations;
    GHashTable *latest_locations; // by file, line and column
    GHashTable *files;            // by number
};

// module.c
// Makes the module the owner of `memory`, and returns `memory`.
void *parser_own(struct parser *parser, void *memory);
// Reads a name, and returns a copy that the module owns.
const char *parse_name(struct parser *parser);
// Enters one level of nesting, or sets an error and returns false if that is too deep. Call it
// before anything that can nest, and parser_ascend after, so that no text can overflow the stack.
bool parser_descend(struct parser *parser);
void parser_ascend(struct parser *parser);

// constant.c
struct ptx_operand parse_constant(struct parser *parser);
uint64_t parse_integer(struct parser *parser, uint64_t most);
// Reads one integer of at most `most`. Unlike parse_integer, it does not read an expression.
uint64_t parse_literal(struct parser *parser, uint64_t most);

// declaration.c
bool parser_at_declaration(const struct parser *parser);
void parse_declaration(struct parser *parser, GPtrArray *variables, bool is_extern);
void parse_parameters(struct parser *parser, GPtrArray *params);

// body.c
void parse_body(struct parser *parser);

// scope.c
void scopes_start(struct parser *parser);
void scopes_finish(struct parser *parser);
void scope_open(struct parser *parser);
void scope_close(struct parser *parser);
// Declares a variable in the current scope. `count` is the N of %r<N>, or 0 for a single name.
void scope_add_variable(struct parser *parser, const struct ptx_variable *variable, uint32_t count);
void scope_add_label(struct parser *parser, const char *name, struct ptx_operand meaning);
// Resolves the PTX_NAME operands in an array. Labels and functions are filled in at the end of the
// module, so the array must not move afterwards.
void scope_resolve(struct parser *parser, struct ptx_operand *operands, size_t count);

// place.c
void places_start(struct parser *parser);
// Marks the latest location as inline PTX if an asm block has just begun. Call it before each
// statement.
void places_notice_asm(struct parser *parser);
void places_finish(struct parser *parser, const char *const *library_folders);
void parse_file(struct parser *parser);
void parse_location(struct parser *parser);

#endif
