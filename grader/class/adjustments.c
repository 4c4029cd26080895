#include "grader/class/adjustments.h"

#include <math.h>

#include "common/failure.h"
#include "grader/class/archive.h"
#include "grader/class/sheet.h"

enum column { ID, LAB, EXTENSION_DAYS, DAYS_LATE, POINTS, ADD, CHOSEN_FILE, NOTE, COLUMN_COUNT };
static const char *const titles[] = {"id",     "lab", "extension_days", "days_late",
                                     "points", "add", "file",           "note"};
static const double largest_number = 1e5;

struct reading {
    const struct sheet *sheet;
    const GPtrArray *labs;
    int columns[COLUMN_COUNT];
    guint row;
};

static const char *without_zeros(const char *id) {
    const bool is_number = strspn(id, "0123456789") == strlen(id);
    return id + (is_number ? strspn(id, "0") : 0);
}

bool ids_match(const char *a, const char *b) {
    return *a && *b && g_ascii_strcasecmp(without_zeros(a), without_zeros(b)) == 0;
}

static const char *text_in(const struct reading *reading, enum column column) {
    return sheet_text(reading->sheet, reading->row, reading->columns[column]);
}

static bool read_number(double *out, const struct reading *reading, enum column column,
                        GError **error) {
    const double least = column == ADD ? -largest_number : 0;
    *out = NAN;
    return !*text_in(reading, column) ||
           (sheet_number(out, text_in(reading, column)) && *out >= least &&
            *out <= largest_number) ||
           fail(error, "`%s` must be a plain number%s, such as 2 or 2.5, and not \"%s\"",
                titles[column], column == ADD ? "" : " of 0 or more", text_in(reading, column));
}

static bool read_lab(const struct lab **out, const struct reading *reading, GError **error) {
    if (!*text_in(reading, LAB))
        return true;
    struct lab *named = lab_open(text_in(reading, LAB), error);
    if (!named)
        return false;
    for (guint i = 0; i < reading->labs->len; i++)
        if (strcmp(((const struct lab *)reading->labs->pdata[i])->name, named->name) == 0)
            *out = reading->labs->pdata[i];
    if (!*out)
        fail(error, "%s is not one of the labs being graded", named->name);
    lab_free(named);
    return *out != NULL;
}

static bool both_given(double a, double b) {
    return !isnan(a) && !isnan(b);
}

static bool check_unrepeated(const GArray *earlier, const struct adjustment *row, GError **error) {
    for (guint i = 0; i < earlier->len; i++) {
        const struct adjustment *other = &g_array_index(earlier, struct adjustment, i);
        if (ids_match(other->id, row->id) &&
            ((other->lab == row->lab && both_given(other->points, row->points)) ||
             both_given(other->extension_days, row->extension_days) ||
             both_given(other->days_late, row->days_late)))
            return fail(error, "an earlier row gives %s the same kind of figure. Keep one",
                        row->id);
    }
    return true;
}

// An id copied from grades.csv may have the apostrophe that keeps it from being a formula.
static bool read_row(GArray *adjustments, const struct reading *reading, GError **error) {
    const char *id = text_in(reading, ID);
    g_autofree char *plain_id =
        name_as_text(id + (id[0] == '\'' && id[1] && strchr("=+-@", id[1])));
    struct adjustment row = {.id = plain_id};
    if (!*id)
        return fail(error, "the id is missing");
    if (!read_lab(&row.lab, reading, error) ||
        !read_number(&row.extension_days, reading, EXTENSION_DAYS, error) ||
        !read_number(&row.days_late, reading, DAYS_LATE, error) ||
        !read_number(&row.points, reading, POINTS, error) ||
        !read_number(&row.add, reading, ADD, error) || !check_unrepeated(adjustments, &row, error))
        return false;
    if (row.lab && reading->labs->len > 1 && !(isnan(row.extension_days) && isnan(row.days_late)))
        return fail(error, "days count for the whole assignment, so they need a row with no `lab`");
    row.id = g_steal_pointer(&plain_id);
    row.file = name_as_text(text_in(reading, CHOSEN_FILE));
    row.note = g_utf8_make_valid(text_in(reading, NOTE), -1);
    g_array_append_val(adjustments, row);
    return true;
}

static bool is_blank(const struct sheet *sheet, guint row) {
    for (int column = 0; column < sheet_width(sheet, row); column++)
        if (*sheet_text(sheet, row, column))
            return false;
    return true;
}

// A misspelt title would lose its whole column in silence.
static bool read_header(struct reading *reading, GError **error) {
    const struct sheet *sheet = reading->sheet;
    while (reading->row < sheet->rows->len && sheet_find(sheet, reading->row, "id") < 0)
        reading->row++;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        g_autofree char *in_words = g_strdelimit(g_strdup(titles[i]), "_", ' ');
        reading->columns[i] = MAX(sheet_find(sheet, reading->row, titles[i]),
                                  sheet_find(sheet, reading->row, in_words));
    }
    for (int column = 0; column < sheet_width(sheet, reading->row); column++) {
        bool is_known = !*sheet_text(sheet, reading->row, column);
        for (int i = 0; i < COLUMN_COUNT; i++)
            is_known |= reading->columns[i] == column;
        if (!is_known)
            return fail(error, "the column \"%s\" is repeated, or is none of %.*s",
                        sheet_text(sheet, reading->row, column),
                        (int)strlen(ADJUSTMENTS_HEADER) - 1, ADJUSTMENTS_HEADER);
    }
    return true;
}

static bool read_rows(GArray *adjustments, struct reading *reading, GError **error) {
    const struct sheet *sheet = reading->sheet;
    if (!read_header(reading, error))
        return false;
    const int width = sheet_width(sheet, reading->row);
    for (reading->row = width ? reading->row + 1 : 0; reading->row < sheet->rows->len;
         reading->row++) {
        if (is_blank(sheet, reading->row))
            continue;
        if (width == 0)
            return fail(error, "no row of titles has a column `id`");
        if (*sheet_text(sheet, reading->row, width))
            return fail(error,
                        "there are more cells than titles. Put quotes around one with a comma");
        if (!read_row(adjustments, reading, error))
            return false;
    }
    return true;
}

static void clear_adjustment(void *element) {
    struct adjustment *adjustment = element;
    g_free(adjustment->id);
    g_free(adjustment->file);
    g_free(adjustment->note);
}

GArray *adjustments_read(const char *path, const GPtrArray *labs, GError **error) {
    g_autoptr(GArray) adjustments = g_array_new(false, false, sizeof(struct adjustment));
    g_array_set_clear_func(adjustments, clear_adjustment);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&adjustments);
    struct sheet *sheet = sheet_open(path, error);
    if (!sheet)
        return NULL;
    struct reading reading = {sheet, .labs = labs};
    const bool ok = read_rows(adjustments, &reading, error);
    if (!ok)
        g_prefix_error(error, "%s: in row %u, ", path, reading.row + 1);
    sheet_free(sheet);
    return ok ? g_steal_pointer(&adjustments) : NULL;
}
