// Converts a struct to a JSON object and back, by one table of its fields.
#ifndef GRADER_OUTPUT_JSON_FIELDS_H
#define GRADER_OUTPUT_JSON_FIELDS_H

#include <stddef.h>

#include "grader/output/json.h"

// The C type of a member. An empty text and a number that is not finite are written as null.
enum field_type {
    AS_REAL,   // double
    AS_MS,     // double, which holds seconds and is written as milliseconds
    AS_INT,    // int
    AS_INT64,  // int64_t or uint64_t
    AS_FLAG,   // bool
    AS_CHARS,  // an array of char
    AS_TEXT,   // const char *, from text_keep
    AS_TEXTS,  // a GPtrArray of those
    AS_WORD,   // an enum, whose values have the names in `words`
    AS_OBJECT, // a struct, with the table `fields`
    AS_LIST,   // a GPtrArray of structs from `new_item`, with the table `fields`
};

// One row of a table. A table ends with {0}, and its `words` end with NULL.
struct field {
    const char *key;
    enum field_type type;
    size_t offset, size_bytes;
    const char *const *words;
    const struct field *fields;
    void *(*new_item)(void);
};

// Starts a row, for a member of `struct holder`.
#define FIELD(key, type, holder, member)                                                           \
    key, type, .offset = offsetof(struct holder, member),                                          \
               .size_bytes = sizeof(__typeof__(((struct holder *)0)->member))

json_t *json_of_fields(const void *holder, const struct field *fields);

enum missing_keys { MISSING_IS_SKIPPED, MISSING_FAILS };

// Sets the holder's members from the object, and adds to its lists. Fails on a value of the wrong
// type, and on an unknown word. Keys that are not in the table are ignored.
bool fields_from_json(void *holder, const struct field *fields, const json_t *object,
                      enum missing_keys missing, GError **error);

#endif
