// Writes HTML, with a user's text escaped so that it never becomes markup.
#ifndef GRADER_OUTPUT_HTML_H
#define GRADER_OUTPUT_HTML_H

#include <glib.h>

// Appends markup, like printf. The format is markup, and every argument is escaped.
G_GNUC_PRINTF(2, 3) void html(GString *out, const char *format, ...);
// Appends a finding's message, with the parts in `backquotes` marked as code.
void html_message(GString *out, const char *message);

#endif
