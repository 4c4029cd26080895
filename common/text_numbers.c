// Formats and parses numbers in the forms that people use.
#include "common/text.h"

#include <math.h>
#include <stdio.h>

struct short_text text_count(double count) {
    char digits[24];
    snprintf(digits, sizeof digits, "%.0f", count);
    struct short_text out = {0};
    char *next = out.text;
    for (size_t left = strlen(digits), i = 0; left > 0; left--, i++) {
        if (i > 0 && left % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return out;
}

struct short_text text_ratio(double ratio) {
    struct short_text out = text_count(ratio);
    if (ratio < 10)
        snprintf(out.text, sizeof out.text, "%.2g", ratio);
    return out;
}

struct short_text text_figure(double figure) {
    struct short_text out = text_count(figure);
    if (figure < 100)
        snprintf(out.text, sizeof out.text, "%.3g", figure);
    return out;
}

struct short_text text_si(double value, const char *unit) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t step = 0;
    for (; value >= 999.5 && step + 1 < G_N_ELEMENTS(prefixes); step++)
        value /= 1000;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.3g %s%s", value, prefixes[step], unit);
    return out;
}

bool text_to_number(double *out, const char *typed) {
    g_autofree char *text = g_strdup(typed);
    if (!text_matches("^[-+]?(?![1-9]\\d{0,2},\\d{3}$)(\\d+[.,]?\\d*|[.,]\\d+)$", text))
        return false;
    *out = g_ascii_strtod(g_strdelimit(text, ",", '.'), NULL);
    return isfinite(*out);
}
