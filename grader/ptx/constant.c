// Parses numbers, and the constant expressions that inline PTX may use in their place.
#include <errno.h>
#include <string.h>

#include "grader/ptx/parser.h"

static struct ptx_operand integer(uint64_t value) {
    return (struct ptx_operand){.kind = PTX_INTEGER, .value = value};
}

static bool read_digits(uint64_t *value, const char *digits, unsigned base) {
    char *end;
    errno = 0;
    *value = g_ascii_strtoull(digits, &end, base);
    return errno == 0 && end != digits && (!*end || strcmp(end, "U") == 0);
}

static bool read_number(struct ptx_operand *number, const char *text) {
    const int prefix = text[0] == '0' ? g_ascii_tolower(text[1]) : 0;
    if (prefix == 'f' || prefix == 'd') {
        number->kind = prefix == 'f' ? PTX_FLOAT32 : PTX_FLOAT64;
        return strlen(text) == (prefix == 'f' ? 10 : 18) &&
               read_digits(&number->value, text + 2, 16);
    }
    if (prefix == 'x' || prefix == 'b')
        return read_digits(&number->value, text + 2, prefix == 'x' ? 16 : 2);
    if (!strpbrk(text, ".eE"))
        return read_digits(&number->value, text, text[0] == '0' ? 8 : 10);
    char *end;
    const double real = g_ascii_strtod(text, &end);
    number->kind = PTX_FLOAT64;
    memcpy(&number->value, &real, sizeof real);
    return !*end;
}

static struct ptx_operand parse_number(struct lexer *lexer) {
    struct ptx_operand number = integer(0);
    if (lexer_accept(lexer, "WARP_SZ"))
        return integer(32);
    if (lexer->kind != TOKEN_NUMBER || !read_number(&number, lexer->text->str))
        lexer_fail_expecting(lexer, "a number");
    lexer_advance(lexer);
    return number;
}

static struct ptx_operand negate(struct ptx_operand number) {
    if (number.kind == PTX_INTEGER)
        number.value = -number.value;
    else
        number.value ^= UINT64_C(1) << (number.kind == PTX_FLOAT32 ? 31 : 63);
    return number;
}

static struct ptx_operand parse_unary(struct parser *parser) {
    struct lexer *lexer = &parser->lexer;
    struct ptx_operand result = integer(0);
    if (!parser_descend(parser))
        return result;
    if (lexer_accept(lexer, "-")) {
        result = negate(parse_unary(parser));
    } else if (lexer_accept(lexer, "+")) {
        result = parse_unary(parser);
    } else if (lexer_accept(lexer, "~")) {
        result = integer(~parse_unary(parser).value);
    } else if (lexer_accept(lexer, "!")) {
        result = integer(!parse_unary(parser).value);
    } else if (lexer_accept(lexer, "(")) {
        result = parse_constant(parser);
        lexer_expect(lexer, ")");
    } else {
        result = parse_number(lexer);
    }
    parser_ascend(parser);
    return result;
}

enum operator_name {
    EITHER,
    BOTH,
    OR,
    XOR,
    AND,
    EQUAL,
    UNEQUAL,
    BELOW,
    ABOVE,
    AT_MOST,
    AT_LEAST,
    LEFT,
    RIGHT,
    PLUS,
    MINUS,
    TIMES,
    OVER,
    MODULO,
    OPERATOR_COUNT
};

static const struct {
    const char *text;
    int precedence;
} operators[OPERATOR_COUNT] = {
    {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
    {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
    {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10},
};

static uint64_t apply(enum operator_name name, uint64_t a, uint64_t b) {
    const int64_t x = (int64_t)a, y = (int64_t)b;
    const uint64_t results[OPERATOR_COUNT] = {
        [EITHER] = a || b,
        [BOTH] = a && b,
        [OR] = a | b,
        [XOR] = a ^ b,
        [AND] = a & b,
        [EQUAL] = a == b,
        [UNEQUAL] = a != b,
        [BELOW] = (x < y),
        [ABOVE] = (x > y),
        [AT_MOST] = x <= y,
        [AT_LEAST] = x >= y,
        [LEFT] = a << (b & 63),
        [RIGHT] = (uint64_t)(x >> (b & 63)),
        [PLUS] = a + b,
        [MINUS] = a - b,
        [TIMES] = a * b,
        [OVER] = y == 0 || y == -1 ? a * b : (uint64_t)(x / y),
        [MODULO] = b ? a % b : 0,
    };
    return results[name];
}

static struct ptx_operand parse_binary(struct parser *parser, int least_precedence) {
    struct lexer *lexer = &parser->lexer;
    struct ptx_operand left = parse_unary(parser);
    for (;;) {
        int name = 0;
        while (name < OPERATOR_COUNT && !lexer_at(lexer, operators[name].text))
            name++;
        if (name == OPERATOR_COUNT || operators[name].precedence < least_precedence)
            return left;
        lexer_advance(lexer);
        const struct ptx_operand right = parse_binary(parser, operators[name].precedence + 1);
        if (left.kind != PTX_INTEGER || right.kind != PTX_INTEGER)
            lexer_fail(lexer, "only integers can be used in a constant expression");
        if ((name == OVER || name == MODULO) && right.value == 0)
            lexer_fail(lexer, "a constant is divided by zero");
        left = integer(apply(name, left.value, right.value));
    }
}

struct ptx_operand parse_constant(struct parser *parser) {
    const struct ptx_operand condition = parse_binary(parser, 0);
    if (!lexer_accept(&parser->lexer, "?") || !parser_descend(parser))
        return condition;
    const struct ptx_operand if_true = parse_constant(parser);
    lexer_expect(&parser->lexer, ":");
    const struct ptx_operand if_false = parse_constant(parser);
    parser_ascend(parser);
    return condition.value ? if_true : if_false;
}

static uint64_t check_range(struct parser *parser, struct ptx_operand number, uint64_t most) {
    if (number.kind == PTX_INTEGER && number.value <= most)
        return number.value;
    lexer_fail(&parser->lexer, "expected a whole number up to %" G_GUINT64_FORMAT, most);
    return 0;
}

uint64_t parse_integer(struct parser *parser, uint64_t most) {
    return check_range(parser, parse_constant(parser), most);
}

uint64_t parse_literal(struct parser *parser, uint64_t most) {
    return check_range(parser, parse_number(&parser->lexer), most);
}

uint64_t ptx_real_bits(const struct ptx_operand *number, size_t size_bytes) {
    union {
        uint64_t bits;
        float single;
        double real;
    } from = {number->value}, to = {0};
    if (number->kind == (size_bytes == sizeof(float) ? PTX_FLOAT32 : PTX_FLOAT64))
        return number->value;
    double real = (double)(int64_t)number->value;
    if (number->kind != PTX_INTEGER)
        real = number->kind == PTX_FLOAT32 ? from.single : from.real;
    if (size_bytes == sizeof(float))
        to.single = (float)real;
    else
        to.real = real;
    return size_bytes == sizeof(float) ? (uint32_t)to.bits : to.bits;
}
