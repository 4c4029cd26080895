#include "grader/output/json_fields.h"

#include <math.h>

#include "common/failure.h"
#include "common/text.h"

static json_t *json_of_list(const GPtrArray *items, const struct field *fields) {
    json_t *list = json_array();
    for (guint i = 0; i < items->len; i++)
        json_array_append_new(list, json_of_fields(items->pdata[i], fields));
    return list;
}

static json_t *json_of_member(const void *member, const struct field *field) {
    switch (field->type) {
    case AS_REAL:
        return json_of_number(*(const double *)member);
    case AS_MS:
        return json_of_number(*(const double *)member * 1e3);
    case AS_INT:
        return json_integer(*(const int *)member);
    case AS_INT64:
        return json_integer(*(const int64_t *)member);
    case AS_FLAG:
        return json_boolean(*(const bool *)member);
    case AS_CHARS:
        return json_of_text(member);
    case AS_TEXT:
        return json_of_text(*(const char *const *)member);
    case AS_TEXTS:
        return json_of_texts(*(GPtrArray *const *)member);
    case AS_WORD:
        return json_string(field->words[*(const int *)member]);
    case AS_OBJECT:
        return json_of_fields(member, field->fields);
    default:
        return json_of_list(*(GPtrArray *const *)member, field->fields);
    }
}

json_t *json_of_fields(const void *holder, const struct field *fields) {
    json_t *object = json_object();
    for (const struct field *field = fields; field->key; field++)
        json_object_set_new(object, field->key,
                            json_of_member((const char *)holder + field->offset, field));
    return object;
}

// Reads a member that is neither a struct nor a list of them. Returns whether the value fits it.
static bool read_plain(void *member, const struct field *field, const json_t *value) {
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    const double number = json_is_number(value) ? json_number_value(value) : NAN;
    switch (field->type) {
    case AS_REAL:
    case AS_MS:
        *(double *)member = field->type == AS_MS ? number / 1e3 : number;
        return json_is_number(value) || json_is_null(value);
    case AS_INT:
        *(int *)member = (int)json_integer_value(value);
        return json_is_integer(value);
    case AS_INT64:
        *(int64_t *)member = json_integer_value(value);
        return json_is_integer(value);
    case AS_FLAG:
        *(bool *)member = json_is_true(value);
        return json_is_boolean(value);
    case AS_CHARS:
        text_copy(member, field->size_bytes, text);
        return json_is_string(value) || json_is_null(value);
    case AS_TEXT:
        *(const char **)member = text_keep(text);
        return json_is_string(value) || json_is_null(value);
    case AS_TEXTS:
        texts_from_json(*(GPtrArray **)member, value);
        return json_is_array(value);
    default:
        for (int i = 0; field->words[i]; i++)
            if (strcmp(field->words[i], text) == 0) {
                *(int *)member = i;
                return true;
            }
        return false;
    }
}

static bool read_member(void *member, const struct field *field, const json_t *value,
                        enum missing_keys missing, GError **error) {
    if (!value || (field->type == AS_OBJECT && json_is_null(value)))
        return missing == MISSING_IS_SKIPPED || fail(error, "`%s` is missing", field->key);
    if (field->type == AS_OBJECT)
        return fields_from_json(member, field->fields, value, missing, error);
    if (field->type != AS_LIST)
        return read_plain(member, field, value) ||
               fail(error, "`%s` has a value with no meaning there", field->key);
    for (size_t i = 0; i < json_array_size(value); i++) {
        void *item = field->new_item();
        g_ptr_array_add(*(GPtrArray **)member, item);
        if (!fields_from_json(item, field->fields, json_array_get(value, i), missing, error))
            return false;
    }
    return json_is_array(value) || fail(error, "`%s` is not a list", field->key);
}

bool fields_from_json(void *holder, const struct field *fields, const json_t *object,
                      enum missing_keys missing, GError **error) {
    if (!json_is_object(object))
        return fail(error, "an object with `%s` is expected", fields->key);
    for (const struct field *field = fields; field->key; field++)
        if (!read_member((char *)holder + field->offset, field, json_object_get(object, field->key),
                         missing, error))
            return false;
    return true;
}
