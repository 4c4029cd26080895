// Results as JSON. Scripts rely on the fields: add freely, and never rename or remove one.
// docs/commands.md describes them.
#ifndef GRADER_OUTPUT_JSON_H
#define GRADER_OUTPUT_JSON_H

#include <jansson.h>

#include "grader/findings/finding.h"
#include "grader/ptx/ptx.h"

enum { JSON_FORMAT = 1, JSON_STYLE = JSON_INDENT(1) | JSON_REAL_PRECISION(6) };

json_t *json_of_text(const char *text); // null for NULL or ""
json_t *json_of_texts(const GPtrArray *texts);
json_t *json_of_number(double number);   // to six digits; a whole one has no fraction
json_t *json_of_exit_status(int status); // null if it is negative
json_t *json_of_place(struct source_place place);
json_t *json_of_launch_heading(const struct ptx_kernel *kernel, const uint32_t grid[3],
                               const uint32_t block[3]);
json_t *json_of_findings(const struct findings *findings);

// A field of an object. 0 and "" if it is not there, or there is no object.
double field_number(const json_t *object, const char *key);
const char *field_text(const json_t *object, const char *key);

// These two take over the reference to `value`. The second leaves the file as it was, or wholly
// new.
char *json_as_text(json_t *value, size_t style);
bool json_write_safely(json_t *value, size_t style, const char *path, GError **error);

// Takes over the reference to `value`. The path "-" is stdout.
bool json_write(json_t *value, const char *path, GError **error);
// Where a report for people goes: stdout, unless the JSON does. The path may be NULL.
FILE *stream_beside_json(const char *path);

#endif
