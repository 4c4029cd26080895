#include "grader/class/written_sheet.h"

#include "grader/class/archive.h"
#include "grader/reports/csv.h"

static const char header[] = "id,name,lab,out_of,written\n";

// Returns whether the cell names the lab, by its whole name or by its number.
static bool names_lab(const char *cell, const struct lab *lab) {
    double number = 0;
    return !*cell || g_str_has_suffix(lab->name, cell) ||
           (sheet_number(&number, cell) && number == g_ascii_strtod(lab->name, NULL));
}

// Returns the set of students who have a row for the lab.
static GHashTable *listed_students(const struct class *class, const struct sheet *sheet,
                                   guint titles, const struct lab *lab) {
    GHashTable *listed = g_hash_table_new(NULL, NULL);
    const int id_column = sheet_find(sheet, titles, "id");
    const int lab_column = sheet_find(sheet, titles, "lab");
    for (guint row = titles + 1; row < sheet->rows->len; row++) {
        g_autofree char *plain = csv_plain_text(sheet_text(sheet, row, id_column));
        g_autofree char *id = name_as_text(plain);
        if (names_lab(sheet_text(sheet, row, lab_column), lab))
            g_hash_table_add(listed, student_named(class->students, id));
    }
    return listed;
}

static const char *cell_for(const char *title, const struct student *student, const struct lab *lab,
                            const char *most) {
    const char *const cells[][2] = {
        {"id", student->id}, {"name", student->name}, {"lab", lab->name}, {"out_of", most}};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        if (g_ascii_strcasecmp(title, cells[i][0]) == 0)
            return cells[i][1];
    return "";
}

// The row follows the order of the columns and the separator that the sheet has now.
static void append_row(GString *text, const struct sheet *sheet, guint titles,
                       const struct student *student, const struct lab *lab, double most) {
    g_autofree char *most_text = g_strdup_printf("%g", most);
    if (text->str[text->len - 1] != '\n' && text->str[text->len - 1] != '\r')
        g_string_append_c(text, '\n');
    for (int column = 0; column < sheet_width(sheet, titles); column++) {
        g_autoptr(GString) cell = g_string_new("");
        csv_add_text(cell, cell_for(sheet_text(sheet, titles, column), student, lab, most_text));
        g_string_append(text, cell->str);
        g_string_append_c(text, column + 1 < sheet_width(sheet, titles) ? sheet->separator : '\n');
    }
}

static bool has_written_points(const struct course *course) {
    for (guint i = 0; i < course->labs->len; i++)
        if (course_terms(course, course->labs->pdata[i])->written_points > 0)
            return true;
    return false;
}

bool written_sheet_update(const struct class *class, GError **error) {
    if (!has_written_points(class->course))
        return true;
    g_autofree char *path = class_path(class, WRITTEN_FILE);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !class_write(class, WRITTEN_FILE, header, error))
        return false;
    g_autoptr(sheet_t) sheet = sheet_open(path, error);
    if (!sheet)
        return false;
    guint titles = 0;
    while (titles < sheet->rows->len && sheet_find(sheet, titles, "id") < 0)
        titles++;
    if (titles == sheet->rows->len) // it is empty, or adjustments_read would have refused it
        return class_write(class, WRITTEN_FILE, header, error) &&
               written_sheet_update(class, error);
    g_autoptr(GString) text = g_string_new(sheet->bytes);
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        const double most = course_terms(class->course, lab)->written_points;
        g_autoptr(GHashTable) listed = listed_students(class, sheet, titles, lab);
        for (guint s = 0; most > 0 && s < class->students->len; s++)
            if (!g_hash_table_contains(listed, class->students->pdata[s]))
                append_row(text, sheet, titles, class->students->pdata[s], lab, most);
    }
    return class_write(class, WRITTEN_FILE, text->str, error);
}
