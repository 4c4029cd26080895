// Prints text for people: wrapped to a readable width, and coloured only on a terminal.
#ifndef GRADER_OUTPUT_TERMINAL_H
#define GRADER_OUTPUT_TERMINAL_H

#include <stdio.h>

#include "grader/findings/finding.h"
#include "grader/ptx/ptx.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_GOOD, STYLE_BAD, STYLE_WARNING };

// Prints like printf, in a style. Drops control characters, since much of the text is a user's.
G_GNUC_PRINTF(3, 4) void print_styled(FILE *out, enum style style, const char *format, ...);

// Clears the screen on a terminal. Prints an empty line anywhere else.
void start_new_screen(FILE *out);

// Prints wrapped text and a final newline, and drops control characters. The cursor must already be
// at column `indent`; later lines are indented to that column.
G_GNUC_PRINTF(3, 4) void print_wrapped(FILE *out, int indent, const char *format, ...);

// Prints an empty line, and then "saxpy<<<16, 256>>>  main.cu:2" with no newline after it.
void print_launch_heading(FILE *out, const struct ptx_kernel *kernel, const uint32_t grid[3],
                          const uint32_t block[3]);

// Prints a finding, and quotes its line. `source` is the text of the finding's file, or NULL.
void print_finding(FILE *out, int indent, const struct finding *finding, const char *source);

#endif
