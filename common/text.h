// Reads text that people wrote, and cleans and formats text for a terminal or for JSON.
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TEXT_FILE_LIMIT_BYTES = 4 << 20 };

// Reads a whole text file, without its byte order mark. Fails if the file is not a regular file, is
// over the size limit, or holds NUL bytes, as UTF-16 does.
char *text_read(const char *path, GError **error);
char *text_read_within(const char *path, int limit_mib, GError **error);
// Returns a file's bytes as a string, without the byte order mark. Returns NULL if any byte is NUL.
char *text_from_bytes(const char *bytes, size_t size_bytes);

// Copies as much text as fits, as valid UTF-8 with no control characters except newline and tab.
void text_copy(char *out, size_t out_bytes, const char *text);
G_GNUC_PRINTF(3, 4) void text_format(char *out, size_t out_bytes, const char *format, ...);
// Returns a copy of the text as valid UTF-8, with no control characters except newline and tab.
char *text_clean(const char *text);
// Returns a copy cleaned by text_clean, with newlines and tabs turned into spaces.
GString *text_on_one_line(const char *text);

// Returns a copy of the text as valid UTF-8, which lasts until the program ends and is never freed.
// Equal texts share one copy, and NULL gives "". Only one thread may call these three functions.
const char *text_keep(const char *text);
const char *text_keep_exact(const char *text); // without making it valid UTF-8; not for NULL
G_GNUC_PRINTF(1, 2) const char *text_keep_format(const char *format, ...);

// Adds to a list of sentences from text_keep, but never an empty one or one that the list has.
G_GNUC_PRINTF(2, 3) void sentences_add(GPtrArray *sentences, const char *format, ...);
void sentences_add_all(GPtrArray *sentences, const GPtrArray *more);

// Returns line `line` of `text`, counted from 1, with white space trimmed. Returns "" past the end.
char *text_line(const char *text, int line);

// Declares the string `name`, and formats into it the variable arguments of a function like printf.
// The string is freed at the end of the block.
#define DECLARE_FORMATTED(name, format)                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *(name) = g_strdup_vprintf(format, arguments);                                 \
    va_end(arguments)

// Appends to a list like printf, after `separator` unless the list is empty.
G_GNUC_PRINTF(3, 4)
void text_add_item(GString *list, const char *separator, const char *format, ...);

// Returns whether a regular expression matches any part of the text, which need not be UTF-8. Start
// the pattern with (?i) to ignore case, or with (?m) to have ^ and $ match at each line.
bool text_matches(const char *pattern, const char *text);
// Returns the first match of a regular expression and then its groups, or NULL if there is none.
char **text_match_groups(const char *pattern, const char *text);
// Returns the text with each match of a regular expression replaced. \1 stands for its first group.
char *text_replace(const char *pattern, const char *text, const char *replacement);

// Returns the choice that `typed` is most likely a misspelling of, or NULL if none is close. NULL
// ends `choices`.
const char *text_nearest(const char *typed, const char *const *choices);

// Reads a plain number with a decimal point or a decimal comma. Fails on "1,234", where the comma
// could also separate thousands.
bool text_to_number(double *out, const char *typed);

// Returns "" if `count` is 1, and otherwise "s".
const char *text_plural(uint64_t count);

// A short string that is returned by value, so that a call can be an argument of printf.
struct short_text {
    char text[32];
};

struct short_text text_count(double count);                // 1,234,567
struct short_text text_ratio(double ratio);                // 0.25, 2.5 and 257, with no exponent
struct short_text text_figure(double figure);              // 0.0123, 12.3 and 1,234
struct short_text text_si(double value, const char *unit); // 1.23 GFLOPS

#endif
