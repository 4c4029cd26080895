#include "grader/class/roster.h"

#include "common/failure.h"
#include "grader/class/sheet.h"

enum column { ID, NAME, GROUP, ACCOUNT, COLUMN_COUNT };

// The accepted titles for each column. The first one that the sheet has is used.
static const char *const *const titles[COLUMN_COUNT] = {
    [ID] = (const char *const[]){"canvas_user_id", "identifier", "roster_identifier", "id",
                                 "user_id", "login_id", "email", NULL},
    [NAME] = (const char *const[]){"name", "student", NULL},
    [GROUP] = (const char *const[]){"group_name", "group", "team", NULL},
    [ACCOUNT] = (const char *const[]){"github_username", "github", NULL},
};

// Fills in `columns`, and returns whether this row is the header: it has an id, and a group or a
// login.
static bool find_columns(int columns[COLUMN_COUNT], const struct sheet *sheet, guint row) {
    for (int i = 0; i < COLUMN_COUNT; i++) {
        columns[i] = -1;
        for (const char *const *title = titles[i]; *title && columns[i] < 0; title++)
            columns[i] = sheet_find(sheet, row, *title);
    }
    return columns[ID] >= 0 && (columns[GROUP] >= 0 || columns[ACCOUNT] >= 0);
}

GPtrArray *roster_read(const char *path, GError **error) {
    g_autoptr(sheet_t) sheet = sheet_open(path, error);
    if (!sheet)
        return NULL;
    int columns[COLUMN_COUNT];
    guint row = 0;
    while (row < sheet->rows->len && !find_columns(columns, sheet, row))
        row++;
    if (row == sheet->rows->len) {
        fail(error,
             "%s is neither Canvas's export of a group set nor GitHub Classroom's roster. A list "
             "of your own needs the column `id`, and `group` or `github_username`",
             path);
        return NULL;
    }
    GPtrArray *people = people_new();
    for (row++; row < sheet->rows->len; row++)
        if (*sheet_text(sheet, row, columns[ID]))
            people_add(
                people, sheet_text(sheet, row, columns[ID]), sheet_text(sheet, row, columns[NAME]),
                sheet_text(sheet, row, columns[GROUP]), sheet_text(sheet, row, columns[ACCOUNT]));
    return people;
}
