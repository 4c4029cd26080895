// Lists of sentences for people to read.
#ifndef GRADER_CLASS_SENTENCES_H
#define GRADER_CLASS_SENTENCES_H

#include <glib.h>
#include <jansson.h>

GPtrArray *sentences_new(void);

// These append to the list, and leave out a sentence that it holds already or that is empty.
G_GNUC_PRINTF(2, 3) void sentences_add(GPtrArray *sentences, const char *format, ...);
void sentences_add_all(GPtrArray *sentences, const GPtrArray *more);
void sentences_add_json(GPtrArray *sentences, const json_t *list);

#endif
