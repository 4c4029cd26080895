// Reads settings from INI files, with errors that name the file, the section and the key. The first
// error is kept and a failed read gives 0 or "", so a caller checks once, in ini_close.
#ifndef COMMON_INI_H
#define COMMON_INI_H

#include <glib.h>
#include <stdbool.h>

struct ini {
    const char *path;
    GKeyFile *keys;
    const char *section; // the section to read from; set by the caller
    GError *error;
};

struct ini ini_open(const char *path);
// Opens an INI file that a person typed. Accepts names in any letter case, quoted values, comments
// after " # ", and lines that start with ";". A NULL path acts as an empty file.
struct ini ini_open_typed(const char *path);
// Frees the file's data. Returns false, with the first error, if there was one.
bool ini_close(struct ini *ini, GError **error);

bool ini_has(const struct ini *ini, const char *key);
char *ini_text(struct ini *ini, const char *key);
double ini_number(struct ini *ini, const char *key, double least, double most);
double ini_number_or(struct ini *ini, const char *key, double least, double most, double absent);
bool ini_boolean_or(struct ini *ini, const char *key, bool absent);

// Reports an error if the section has a key that is not in `keys`. NULL ends the list.
void ini_allow_only(struct ini *ini, const char *const *keys);
// Reports an error in the current section, unless there is an earlier error.
G_GNUC_PRINTF(2, 3) void ini_reject(struct ini *ini, const char *format, ...);

#endif
