// A CSV file as a spreadsheet or a course system saved it. It remembers where each cell lies, so
// that some can be replaced while every other byte stays as it was.
#ifndef GRADER_CLASS_SHEET_H
#define GRADER_CLASS_SHEET_H

#include <glib.h>
#include <stdbool.h>

typedef struct sheet {
    char *path;
    char *bytes;
    char separator;  // a comma, a semicolon or a tab
    GPtrArray *rows; // of arrays of cells
} sheet_t;

struct sheet *sheet_open(const char *path, GError **error);
void sheet_free(struct sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sheet_t, sheet_free)

int sheet_width(const struct sheet *sheet, guint row);
// Without its quotes and the space around it. "" outside the row.
const char *sheet_text(const struct sheet *sheet, guint row, int column);
// Returns the first column of the row that has this text, or -1. Letter case does not matter, and
// an underscore counts as a space.
int sheet_find(const struct sheet *sheet, guint row, const char *text);

// Gives a cell a new text, which is quoted where it must be. A row that ends early is lengthened.
void sheet_replace(struct sheet *sheet, guint row, int column, const char *text);
// The file, with the replacements made.
GString *sheet_bytes(const struct sheet *sheet);

#endif
