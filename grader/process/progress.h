// A line on stderr that says what is taking time. On a terminal it is rewritten in place; in a log
// it is added at most every ten seconds.
#ifndef GRADER_PROCESS_PROGRESS_H
#define GRADER_PROCESS_PROGRESS_H

#include <glib.h>

#include "common/text.h"

G_GNUC_PRINTF(1, 2) void progress_show(const char *format, ...);
// For a log too, however recent its last line.
void progress_announce(const char *text);
void progress_clear(void);

// "; about 2:05 to go", for jobs that run `width` at a time; or nothing, while it is too soon to
// say.
struct short_text progress_estimate(double elapsed_s, size_t ended, size_t count, int width);

#endif
