// Shows a progress line on stderr. On a terminal the line is rewritten in place; in a log a new
// line is added at most every ten seconds.
#ifndef GRADER_PROCESS_PROGRESS_H
#define GRADER_PROCESS_PROGRESS_H

#include <glib.h>

#include "common/text.h"

G_GNUC_PRINTF(1, 2) void progress_show(const char *format, ...);
// Shows a progress line at once, even in a log whose last line is less than ten seconds old.
void progress_announce(const char *text);
void progress_clear(void);

// Returns the time left, as in "; about 2:05 to go", for `count` jobs that run `width` at a time.
// Returns "" while it is too soon to estimate.
struct short_text progress_estimate(double elapsed_s, size_t ended, size_t count, int width);

#endif
