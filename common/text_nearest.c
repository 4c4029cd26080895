// Guesses what a mistyped word was meant to be.
#include "common/text.h"

// Returns how many letters to add, drop or change to turn `from` into `to`, ignoring case.
static size_t edit_distance(const char *from, const char *to) {
    const size_t length = strlen(to);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t changed =
                diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
            diagonal = row[j];
            row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *text_nearest(const char *typed, const char *const *choices) {
    const char *nearest = NULL;
    size_t least = MIN(3, strlen(typed));
    for (; *choices; choices++) {
        const size_t distance = edit_distance(typed, *choices);
        if (distance < least) {
            least = distance;
            nearest = *choices;
        }
    }
    return nearest;
}
