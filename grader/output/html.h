// Writes HTML in which a user's text always stays text.
#ifndef GRADER_OUTPUT_HTML_H
#define GRADER_OUTPUT_HTML_H

#include <glib.h>

// Appends markup, like printf. The format is markup, and every argument is escaped.
G_GNUC_PRINTF(2, 3) void html(GString *out, const char *format, ...);
// Appends a finding's message, with what it has in `backquotes` as code.
void html_message(GString *out, const char *message);

#endif
