// Finds which of a student's uploads need points for written answers, and adds rows for them to
// written.csv, where the instructor enters the points.
#include "grader/class/mark.h"

#include <math.h>

#include "common/text.h"
#include "grader/class/lateness.h"
#include "grader/output/csv.h"

static const char header[] = "id,name,lab,upload,out_of,written\n";

// Returns a key that is equal for two uploads with the same answers to the lab; "" for no answers.
static char *answers_in(const struct upload *upload, const struct lab *lab) {
    GString *paths = g_string_new("");
    for (guint i = 0; i < upload->deliveries->len; i++) {
        const struct delivery *one = upload->deliveries->pdata[i];
        const bool is_answers = !*one->file || strcmp(one->file, NOTES_FILE) == 0;
        if (is_answers && one->state >= DELIVERY_WORK &&
            (!*one->lab || strcmp(one->lab, lab->name) == 0))
            g_string_append(paths, *one->stored ? one->stored : one->from);
    }
    return g_string_free(paths, false);
}

// Returns the written points that the student's rows give for upload `number`, or NAN if none do. A
// `number` of NAN selects a row that names no upload.
static double points_given(const struct student *student, const struct lab *lab, double number) {
    for (guint i = 0; i < student->adjustments->len; i++) {
        const struct adjustment *row = student->adjustments->pdata[i];
        const bool fits = isnan(number) ? isnan(row->upload) : row->upload == number;
        if (fits && !isnan(row->written) && (!row->lab || row->lab == lab))
            return row->written;
    }
    return NAN;
}

// Returns the version with the same answers or the same number as the upload, or NULL.
static struct written_version *find_alike(const GArray *versions, const struct upload *upload,
                                          const struct lab *lab) {
    g_autofree char *answers = answers_in(upload, lab);
    for (guint i = 0; i < versions->len; i++) {
        struct written_version *version = &g_array_index(versions, struct written_version, i);
        g_autofree char *others = answers_in(version->upload, lab);
        if (version->upload->number == upload->number || strcmp(answers, others) == 0)
            return version;
    }
    return NULL;
}

GArray *written_versions(const struct class *class, const struct student *student,
                         const struct lab *lab) {
    GArray *versions = g_array_new(false, false, sizeof(struct written_version));
    g_autoptr(GPtrArray) uploads = uploads_least_late_first(class, student, lab);
    for (guint i = 0; i < uploads->len; i++) {
        const struct upload *upload = uploads->pdata[i];
        const struct written_version version = {upload, points_given(student, lab, upload->number)};
        g_autofree char *answers = answers_in(upload, lab);
        struct written_version *alike = find_alike(versions, upload, lab);
        if (alike)
            alike->points = fmax(alike->points, version.points);
        else if (*answers || !isnan(version.points))
            g_array_append_val(versions, version);
    }
    if (versions->len == 0) {
        const struct written_version none = {uploads->len > 0 ? uploads->pdata[0] : NULL, NAN};
        g_array_append_val(versions, none);
    }
    struct written_version *first = &g_array_index(versions, struct written_version, 0);
    first->points = fmax(first->points, points_given(student, lab, NAN));
    return versions;
}

// The state of written.csv while rows are being added to it.
struct written_sheet {
    const struct class *class;
    const struct sheet *cells;
    guint titles; // the index of the header row
    GString *text;
};

static const char *cell_under(const struct written_sheet *sheet, guint row, const char *title) {
    return sheet_text(sheet->cells, row, sheet_find(sheet->cells, sheet->titles, title));
}

// Returns whether the cell names the lab, by its name or by its number.
static bool names_lab(const char *cell, const struct lab *lab) {
    double number = 0;
    return g_str_has_suffix(lab->name, cell) ||
           (text_to_number(&number, cell) && number == g_ascii_strtod(lab->name, NULL));
}

// Returns whether the sheet has a row for this student, lab and upload. A row that names no upload
// belongs to the first version.
static bool has_row(const struct written_sheet *sheet, const struct student *student,
                    const struct lab *lab, int upload_number, bool is_first) {
    for (guint row = sheet->titles + 1; row < sheet->cells->rows->len; row++) {
        const char *upload = cell_under(sheet, row, "upload");
        if ((*upload ? g_ascii_strtod(upload, NULL) != upload_number : !is_first) ||
            !names_lab(cell_under(sheet, row, "lab"), lab))
            continue;
        const char *id =
            sheet_name(sheet->cells, row, sheet_find(sheet->cells, sheet->titles, "id"));
        if (strcmp(id, student->id) == 0 || student_named(sheet->class->students, id) == student)
            return true;
    }
    return false;
}

// Appends a row, using the sheet's current column order and separator.
static void append_row(const struct written_sheet *sheet, const struct student *student,
                       const struct lab *lab, int upload_number) {
    const char *upload = upload_number ? text_keep_format("%d", upload_number) : "";
    const char *most =
        text_keep_format("%g", course_terms(sheet->class->course, lab)->written_points);
    const char *const cells[][2] = {{"id", student->id},
                                    {"name", student->name},
                                    {"lab", lab->name},
                                    {"upload", upload},
                                    {"out_of", most}};
    GString *text = sheet->text;
    if (!strchr("\r\n", text->str[text->len - 1]))
        g_string_append_c(text, '\n');
    const int width = sheet_width(sheet->cells, sheet->titles);
    for (int column = 0; column < width; column++) {
        g_autoptr(GString) cell = g_string_new("");
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            if (sheet_find(sheet->cells, sheet->titles, cells[i][0]) == column)
                csv_add_text(cell, cells[i][1]);
        g_string_append(text, cell->str);
        g_string_append_c(text, column + 1 < width ? sheet->cells->separator : '\n');
    }
}

// Appends a row for each of the student's versions that has no points and no row. If the sheet has
// no `upload` column, only the first version can have a row.
static void append_missing_rows(const struct written_sheet *sheet, const struct student *student,
                                const struct lab *lab) {
    g_autoptr(GArray) versions = written_versions(sheet->class, student, lab);
    const guint count = sheet_find(sheet->cells, sheet->titles, "upload") >= 0 ? versions->len : 1;
    for (guint i = 0; i < count; i++) {
        const struct written_version *version = &g_array_index(versions, struct written_version, i);
        const int number = version->upload ? version->upload->number : 0;
        if (isnan(version->points) && !has_row(sheet, student, lab, number, i == 0))
            append_row(sheet, student, lab, number);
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
    const char *path = class_path(class, WRITTEN_FILE);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !class_write(class, WRITTEN_FILE, header, error))
        return false;
    g_autoptr(sheet_t) sheet = sheet_open(path, error);
    if (!sheet)
        return false;
    const int titles = sheet_find_row(sheet, "id");
    if (titles < 0) // empty; adjustments_read refuses any other headerless file
        return class_write(class, WRITTEN_FILE, header, error) &&
               written_sheet_update(class, error);
    g_autoptr(GString) text = g_string_new(sheet->bytes);
    const struct written_sheet growing = {class, sheet, titles, text};
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        for (guint s = 0;
             course_terms(class->course, lab)->written_points > 0 && s < class->students->len; s++)
            append_missing_rows(&growing, class->students->pdata[s], lab);
    }
    return class_write(class, WRITTEN_FILE, text->str, error);
}
