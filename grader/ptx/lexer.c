// Splits PTX text into tokens.
#include "grader/ptx/lexer.h"

#include <string.h>

#include "common/failure.h"

void lexer_fail(struct lexer *lexer, const char *format, ...) {
    if (lexer->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail(&lexer->error, "line %d of the PTX: %s", lexer->line, problem);
    lexer->next = lexer->end;
    lexer->kind = TOKEN_END;
    g_string_truncate(lexer->text, 0);
}

void lexer_fail_expecting(struct lexer *lexer, const char *what) {
    g_autofree char *found = g_strescape(lexer->text->str, NULL);
    if (lexer->kind == TOKEN_END)
        lexer_fail(lexer, "expected %s before the end of the text", what);
    else
        lexer_fail(lexer, "expected %s, not `%.40s`", what, found);
}

static char peek(const struct lexer *lexer, ptrdiff_t ahead) {
    return lexer->end - lexer->next > ahead ? lexer->next[ahead] : '\0';
}

static bool sees(const struct lexer *lexer, const char *text) {
    for (ptrdiff_t i = 0; text[i]; i++)
        if (peek(lexer, i) != text[i])
            return false;
    return true;
}

static void skip_character(struct lexer *lexer) {
    lexer->line += *lexer->next++ == '\n';
}

static void skip_block_comment(struct lexer *lexer) {
    lexer->next += 2;
    while (lexer->next < lexer->end && !sees(lexer, "*/"))
        skip_character(lexer);
    if (lexer->next == lexer->end)
        lexer_fail(lexer, "a comment is never closed");
    else
        lexer->next += 2;
}

static void skip_blanks(struct lexer *lexer) {
    while (lexer->next < lexer->end) {
        if (g_ascii_isspace(*lexer->next)) {
            skip_character(lexer);
        } else if (sees(lexer, "//")) {
            lexer->has_entered_asm |= sees(lexer, "// begin inline asm");
            const char *newline = memchr(lexer->next, '\n', lexer->end - lexer->next);
            lexer->next = newline ? newline : lexer->end;
        } else if (sees(lexer, "/*")) {
            skip_block_comment(lexer);
        } else {
            return;
        }
    }
}

static bool is_name_character(char character) {
    return g_ascii_isalnum(character) || character == '_' || character == '$';
}

static void scan_name(struct lexer *lexer, bool with_dots) {
    for (lexer->next++;; lexer->next++) {
        if (sees(lexer, "::"))
            lexer->next++;
        else if (!is_name_character(peek(lexer, 0)) && !(with_dots && peek(lexer, 0) == '.'))
            return;
    }
}

static void scan_number(struct lexer *lexer) {
    const bool is_decimal = !g_ascii_isalpha(peek(lexer, 1));
    scan_name(lexer, true);
    const bool at_sign = peek(lexer, 0) == '-' || peek(lexer, 0) == '+';
    if (is_decimal && at_sign && g_ascii_tolower(lexer->next[-1]) == 'e')
        scan_name(lexer, false);
}

static void scan_string(struct lexer *lexer) {
    for (lexer->next++; peek(lexer, 0) != '"'; lexer->next++) {
        if (peek(lexer, 0) == '\\' && peek(lexer, 1))
            lexer->next++;
        if (!peek(lexer, 0) || peek(lexer, 0) == '\n') {
            lexer_fail(lexer, "a string is never closed");
            return;
        }
    }
    lexer->next++;
}

static enum token_kind scan_token(struct lexer *lexer) {
    const char first = *lexer->next;
    if (g_ascii_isdigit(first) || (first == '.' && g_ascii_isdigit(peek(lexer, 1)))) {
        scan_number(lexer);
        return TOKEN_NUMBER;
    }
    if (is_name_character(first) || (first == '%' && is_name_character(peek(lexer, 1)))) {
        scan_name(lexer, true);
        return TOKEN_WORD;
    }
    if (first == '.') {
        scan_name(lexer, false);
        return TOKEN_DIRECTIVE;
    }
    if (first == '"') {
        scan_string(lexer);
        return TOKEN_STRING;
    }
    static const char *const pairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    bool is_pair = false;
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        is_pair |= sees(lexer, pairs[i]);
    lexer->next += is_pair ? 2 : 1;
    return TOKEN_PUNCTUATION;
}

void lexer_advance(struct lexer *lexer) {
    skip_blanks(lexer);
    g_string_truncate(lexer->text, 0);
    const char *start = lexer->next;
    const enum token_kind kind = start < lexer->end ? scan_token(lexer) : TOKEN_END;
    if (lexer->error)
        return;
    const int quotes = kind == TOKEN_STRING;
    lexer->kind = kind;
    lexer->offset_bytes = start - lexer->start;
    g_string_append_len(lexer->text, start + quotes, lexer->next - start - 2 * quotes);
}

void lexer_start(struct lexer *lexer, const char *text, size_t size_bytes) {
    *lexer = (struct lexer){.start = text, .next = text, .end = text + size_bytes, .line = 1};
    lexer->text = g_string_new("");
    lexer_advance(lexer);
}

bool lexer_at(const struct lexer *lexer, const char *text) {
    const char *token = lexer->text->str;
    return token[0] == text[0] && lexer->kind != TOKEN_STRING && strcmp(token, text) == 0;
}

bool lexer_accept(struct lexer *lexer, const char *text) {
    if (!lexer_at(lexer, text))
        return false;
    lexer_advance(lexer);
    return true;
}

void lexer_expect(struct lexer *lexer, const char *text) {
    if (lexer_accept(lexer, text))
        return;
    g_autofree char *quoted = g_strdup_printf("`%s`", text);
    lexer_fail_expecting(lexer, quoted);
}

bool lexer_before(struct lexer *lexer, const char *closer) {
    if (lexer->kind != TOKEN_END && !lexer_at(lexer, closer))
        return true;
    lexer_expect(lexer, closer);
    return false;
}

void lexer_skip_past(struct lexer *lexer, const char *closer) {
    while (lexer_before(lexer, closer))
        lexer_advance(lexer);
}
