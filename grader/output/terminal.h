// Writing for people: wrapped to a readable width, and coloured only on a terminal.
#ifndef GRADER_OUTPUT_TERMINAL_H
#define GRADER_OUTPUT_TERMINAL_H

#include <stdio.h>

#include "grader/findings/finding.h"
#include "grader/ptx/ptx.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_GOOD, STYLE_BAD, STYLE_WARNING };

// Control characters are dropped from all that these print, since much of it is a user's text.
G_GNUC_PRINTF(3, 4) void print_styled(FILE *out, enum style style, const char *format, ...);

// Clears a terminal, and leaves an empty line in a log.
void start_new_screen(FILE *out);

// Goes on from column `indent`, starts later lines there too, and ends the last.
G_GNUC_PRINTF(3, 4) void print_wrapped(FILE *out, int indent, const char *format, ...);

// "saxpy<<<16, 256>>>  main.cu:2", after an empty line and with no newline of its own.
void print_launch_heading(FILE *out, const struct ptx_kernel *kernel, const uint32_t grid[3],
                          const uint32_t block[3]);

// `source` is the text of the finding's file, or NULL.
void print_finding(FILE *out, int indent, const struct finding *finding, const char *source);

#endif
