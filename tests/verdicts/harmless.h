// Reads the list of mutants that the grader does not catch because they are right.
#ifndef TESTS_VERDICTS_HARMLESS_H
#define TESTS_VERDICTS_HARMLESS_H

#include <glib.h>

#define HARMLESS_COLUMNS "file,rule,line,occurrence,changed_line,reason"

// Returns the names of the listed mutants, which come from text_keep. Fails on a row with no
// reason.
GPtrArray *harmless_read(const char *path, GError **error);

#endif
