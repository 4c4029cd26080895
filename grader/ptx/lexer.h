// Splits PTX text into tokens. After the first error every token is TOKEN_END, so a parser needs no
// error handling except loops that stop at TOKEN_END.
#ifndef GRADER_PTX_LEXER_H
#define GRADER_PTX_LEXER_H

#include <glib.h>
#include <stdbool.h>

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,      // a name or an opcode, with any dots inside it
    TOKEN_DIRECTIVE, // .reg
    TOKEN_NUMBER,
    TOKEN_STRING, // without its quotes
    TOKEN_PUNCTUATION,
};

struct lexer {
    const char *start;
    const char *next;
    const char *end;
    int line;
    bool has_entered_asm; // the lexer has passed nvcc's "begin inline asm" comment
    enum token_kind kind; // of the current token
    size_t offset_bytes;
    GString *text;
    GError *error;
};

void lexer_start(struct lexer *lexer, const char *text, size_t size_bytes);
void lexer_advance(struct lexer *lexer);
G_GNUC_PRINTF(2, 3) void lexer_fail(struct lexer *lexer, const char *format, ...);
void lexer_fail_expecting(struct lexer *lexer, const char *what);

bool lexer_at(const struct lexer *lexer, const char *text);
// Consumes the current token if it is `text`, and returns whether it was.
bool lexer_accept(struct lexer *lexer, const char *text);
void lexer_expect(struct lexer *lexer, const char *text);
// Returns true while tokens remain before `closer`. At `closer`, consumes it and returns false. At
// the end of the text, sets an error and returns false.
bool lexer_before(struct lexer *lexer, const char *closer);
void lexer_skip_past(struct lexer *lexer, const char *closer);

#endif
