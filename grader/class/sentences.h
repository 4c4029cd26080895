// Builds lists of sentences for people to read. A list ignores empty and duplicate sentences.
#ifndef GRADER_CLASS_SENTENCES_H
#define GRADER_CLASS_SENTENCES_H

#include <glib.h>
#include <jansson.h>

GPtrArray *sentences_new(void);

G_GNUC_PRINTF(2, 3) void sentences_add(GPtrArray *sentences, const char *format, ...);
void sentences_add_all(GPtrArray *sentences, const GPtrArray *more);
void sentences_add_json(GPtrArray *sentences, const json_t *list);

#endif
