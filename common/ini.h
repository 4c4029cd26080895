// Reading settings from INI files, with errors that name the file, the section and the key.
// The first error is kept and later reads give 0 or "", so a caller checks once, in ini_close.
#ifndef COMMON_INI_H
#define COMMON_INI_H

#include <glib.h>
#include <stdbool.h>

struct ini {
    const char *path;
    GKeyFile *keys;
    const char *section; // set by the caller: the one that the reads below look in
    GError *error;
};

struct ini ini_open(const char *path);
// Also takes names in any letter case, quoted values, and comments after " # " or a line's first
// ";". With a NULL path it is empty.
struct ini ini_open_typed(const char *path);
bool ini_close(struct ini *ini, GError **error);

bool ini_has(const struct ini *ini, const char *key);
char *ini_text(struct ini *ini, const char *key);
double ini_number(struct ini *ini, const char *key, double least, double most);
double ini_number_or(struct ini *ini, const char *key, double least, double most, double absent);
bool ini_boolean_or(struct ini *ini, const char *key, bool absent);

// Makes any key of the section that is not in the NULL-terminated list an error.
void ini_allow_only(struct ini *ini, const char *const *keys);
G_GNUC_PRINTF(2, 3) void ini_reject(struct ini *ini, const char *format, ...);

#endif
