// JSON as a class's folder keeps it.
#ifndef GRADER_CLASS_STORAGE_H
#define GRADER_CLASS_STORAGE_H

#include "grader/reports/json.h"

json_t *json_of_texts(const GPtrArray *texts);
void texts_from_json(GPtrArray *texts, const json_t *list);

// Takes over the value. If it is interrupted, the file is as it was or wholly new.
bool json_write_safely(json_t *value, size_t style, const char *path, GError **error);

#endif
