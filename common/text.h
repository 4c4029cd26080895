// Text that people wrote, on its way in from files and on its way out to a terminal or to JSON.
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TEXT_FILE_LIMIT_BYTES = 4 << 20 };

// A whole text file, less its byte order mark. Refuses what is not a plain file, is past the limit,
// or holds NUL bytes, as UTF-16 does.
char *text_read(const char *path, GError **error);
char *text_read_within(const char *path, int limit_mib, GError **error);
// The same of a file that is in memory. NULL if it holds NUL bytes.
char *text_from_bytes(const char *bytes, size_t size_bytes);

// Copies as much as fits, as valid UTF-8 with no control character but newline and tab.
void text_copy(char *out, size_t out_bytes, const char *text);
G_GNUC_PRINTF(3, 4) void text_format(char *out, size_t out_bytes, const char *format, ...);
// The same of all of it. The second also turns newlines and tabs into spaces.
char *text_clean(const char *text);
GString *text_on_one_line(const char *text);

// Line `line` of `text`, counted from 1, without the space around it. Past the end it is empty.
char *text_line(const char *text, int line);

// The choice that `typed` is most likely a slip for, or NULL if none is close. NULL ends the list.
const char *text_nearest(const char *typed, const char *const *choices);

// Reads a plain number with a decimal point or a decimal comma. "1,234" could be either, so it
// fails.
bool text_to_number(double *out, const char *typed);

const char *text_plural(uint64_t count); // "s", or for one ""

// These return a small struct, so that they can stand in a printf's arguments.
struct short_text {
    char text[32];
};

struct short_text text_count(double count);                // 1,234,567
struct short_text text_ratio(double ratio);                // 0.25, 2.5 and 257, with no exponent
struct short_text text_figure(double figure);              // 0.0123, 12.3 and 1,234
struct short_text text_si(double value, const char *unit); // 1.23 GFLOPS

#endif
