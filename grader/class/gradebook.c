#include "grader/class/gradebook.h"

#include <math.h>

#include "common/failure.h"
#include "grader/class/archive.h"

const char gradebook_excused[] = "The gradebook has this student excused, and is left so.";

static const char *const canvas_id_titles[] = {"SIS User ID", "SIS Login ID", "Integration ID"};

// What differs between the two systems.
struct system {
    const char *layout; // of its own download
    bool (*find_header)(guint *out, const struct sheet *sheet);
    // The id that its own download gives the row's student; NULL if the row is no student's.
    char *(*own_id)(const struct gradebook *gradebook, guint row);
    bool (*is_usual_column)(const struct gradebook *gradebook, int column);
    // What the column is out of, as it is written; "" if it does not say.
    const char *(*most)(const struct gradebook *gradebook, int column);
    bool (*identifies)(const struct gradebook *gradebook, int column); // in another way
    const char *without_most; // why such a column cannot be filled in; or NULL, if it can
};

static const char *title_of(const struct gradebook *gradebook, int column) {
    return sheet_text(gradebook->sheet, gradebook->header, column);
}

static guint pupil_row(const struct gradebook *gradebook, guint index) {
    return g_array_index(gradebook->pupil_rows, guint, index);
}

static bool canvas_header(guint *out, const struct sheet *sheet) {
    for (*out = 0; *out < sheet->rows->len; ++*out)
        if (sheet_find(sheet, *out, "ID") >= 0 &&
            (sheet_find(sheet, *out, "Student") >= 0 || sheet_find(sheet, *out, "LastName") >= 0))
            return true;
    return false;
}

static char *canvas_id(const struct gradebook *gradebook, guint row) {
    const struct sheet *sheet = gradebook->sheet;
    const char *id = sheet_text(sheet, row, sheet_find(sheet, gradebook->header, "ID"));
    return *id ? g_strdup(id) : NULL;
}

static bool canvas_identifies(const struct gradebook *gradebook, int column) {
    for (size_t i = 0; i < G_N_ELEMENTS(canvas_id_titles); i++)
        if (g_ascii_strcasecmp(title_of(gradebook, column), canvas_id_titles[i]) == 0)
            return true;
    return false;
}

// An export ends an assignment's title with its number, and its totals have none.
static bool is_canvas_assignment(const struct gradebook *gradebook, int column) {
    bool has_numbers = false;
    for (int i = 0; i < sheet_width(gradebook->sheet, gradebook->header); i++)
        has_numbers |= g_regex_match_simple("\\(\\d+\\)$", title_of(gradebook, i), G_REGEX_RAW, 0);
    return !canvas_identifies(gradebook, column) &&
           g_regex_match_simple(has_numbers
                                    ? "\\(\\d+\\)$"
                                    : "^(?!(Student|ID|(Last|First)Name|Section|Root Account)$).",
                                title_of(gradebook, column), G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

// From the row Points Possible, which has no id.
static const char *canvas_most(const struct gradebook *gradebook, int column) {
    for (guint row = gradebook->header + 1; row < gradebook->sheet->rows->len; row++) {
        g_autofree char *id = canvas_id(gradebook, row);
        const char *most = sheet_text(gradebook->sheet, row, column);
        if (!id && g_ascii_isdigit(*most))
            return most;
    }
    return "";
}

// "Participant 123", in any language.
static char *participant_number(const struct sheet *sheet, guint row) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\D+(\\d+)$", sheet_text(sheet, row, 0), G_REGEX_RAW, 0);
    return parts[0] && parts[1] && (*sheet_text(sheet, row, 1) || *sheet_text(sheet, row, 2))
               ? g_strdup(parts[1])
               : NULL;
}

static bool moodle_header(guint *out, const struct sheet *sheet) {
    for (guint row = 1; row < sheet->rows->len; row++) {
        g_autofree char *number = participant_number(sheet, row);
        if (number)
            return true;
        *out = *sheet_text(sheet, row, 0) ? row : *out;
    }
    return false;
}

static char *moodle_id(const struct gradebook *gradebook, guint row) {
    return participant_number(gradebook->sheet, row);
}

// The column after the grade's has the maximum, in every row.
static const char *moodle_most(const struct gradebook *gradebook, int column) {
    const char *most = "";
    for (guint i = 0; i < gradebook->pupil_rows->len; i++) {
        const char *text = sheet_text(gradebook->sheet, pupil_row(gradebook, i), column + 1);
        if (!*text || text[strspn(text, "0123456789.,")] || (i > 0 && strcmp(text, most) != 0))
            return "";
        most = text;
    }
    return most;
}

// The titles are translated, so the grade's column is found by the maximum beside it.
static bool is_moodle_grade(const struct gradebook *gradebook, int column) {
    int last = sheet_width(gradebook->sheet, gradebook->header) - 2;
    const int in_english = sheet_find(gradebook->sheet, gradebook->header, "Grade");
    while (last > 1 && !*moodle_most(gradebook, last))
        last--;
    return column == (in_english >= 0 ? in_english : last) && column > 1;
}

static bool moodle_identifies(const struct gradebook *gradebook, int column) {
    return column > 0 && column < gradebook->column;
}

static const struct system systems[] = {
    {"canvas", canvas_header, canvas_id, is_canvas_assignment, canvas_most, canvas_identifies,
     NULL},
    {"moodle", moodle_header, moodle_id, is_moodle_grade, moodle_most, moodle_identifies,
     "has no Maximum Grade beside it. An assignment that is graded on a scale takes no points"},
};

static bool title_has(const struct gradebook *gradebook, int column, const char *part) {
    g_autofree char *title = g_ascii_strdown(title_of(gradebook, column), -1);
    g_autofree char *lower = g_ascii_strdown(part, -1);
    return strstr(title, lower) != NULL;
}

static bool find_column(struct gradebook *gradebook, const struct system *system, const char *asked,
                        GError **error) {
    const struct sheet *sheet = gradebook->sheet;
    gradebook->column = asked ? sheet_find(sheet, gradebook->header, asked) : -1;
    if (gradebook->column >= 0)
        return true;
    g_autoptr(GString) usual = g_string_new("");
    int count = 0;
    for (int column = 0; column < sheet_width(sheet, gradebook->header); column++) {
        if (!system->is_usual_column(gradebook, column))
            continue;
        g_string_append_printf(usual, "\n  %s", title_of(gradebook, column));
        if (!asked || title_has(gradebook, column, asked)) {
            gradebook->column = column;
            count++;
        }
    }
    return count == 1 ||
           fail(error, "%s has %s column %s%s. Name one with --column%s%s", sheet->path,
                count ? "more than one" : "no", asked ? "like " : "for marks", asked ? asked : "",
                usual->len ? ":" : "", usual->str);
}

// The ids in a system's own download are only its own. Any others may be a login or an address.
static const struct student *owner_of(const struct gradebook *gradebook,
                                      const struct system *system, const struct roster *roster,
                                      guint row) {
    g_autofree char *own_id = system->own_id(gradebook, row);
    if (strcmp(roster->layout, system->layout) == 0)
        return roster_find(roster, own_id);
    for (int column = sheet_width(gradebook->sheet, gradebook->header); column-- > 0;) {
        g_autofree char *id = name_as_text(sheet_text(gradebook->sheet, row, column));
        const struct student *student =
            system->identifies(gradebook, column) ? roster_find(roster, id) : NULL;
        if (student)
            return student;
    }
    return strcmp(roster->layout, "folders") == 0 ? roster_find(roster, own_id) : NULL;
}

// Takes over `what`.
static void remark_on_row(struct gradebook *gradebook, guint row, char *what) {
    g_ptr_array_add(gradebook->remarks,
                    g_strdup_printf("Row %u of the gradebook (%s, %s) %s.", row + 1,
                                    sheet_text(gradebook->sheet, row, 0),
                                    sheet_text(gradebook->sheet, row, 1), what));
    g_free(what);
}

static bool read_most(struct gradebook *gradebook, const struct system *system, GError **error) {
    const struct sheet *sheet = gradebook->sheet;
    const char *most = system->most(gradebook, gradebook->column);
    if (*most && !sheet_number(&gradebook->most, most))
        return fail(error, "%s: the column is out of \"%s\", which is not a plain number",
                    sheet->path, most);
    if (gradebook->most == 0 && system->without_most)
        return fail(error, "%s: the column \"%s\" %s", sheet->path,
                    title_of(gradebook, gradebook->column), system->without_most);
    if (gradebook->most == 0)
        g_ptr_array_add(gradebook->remarks,
                        g_strdup("The gradebook's column has no Points Possible above 0, so marks "
                                 "are entered as they are in grades.csv, and not scaled."));
    gradebook->has_decimal_commas =
        strchr(most, ',') || (sheet->separator == ';' && !strchr(most, '.'));
    return true;
}

static bool read_rows(struct gradebook *gradebook, const struct system *system, const char *column,
                      const struct roster *roster, GError **error) {
    const struct sheet *sheet = gradebook->sheet;
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
        if (&systems[i] != system && strcmp(roster->layout, systems[i].layout) == 0)
            return fail(error, "%s is from %s and the download from %s, so their ids are unrelated",
                        sheet->path, system->layout, roster->layout);
    for (guint row = gradebook->header + 1; row < sheet->rows->len; row++) {
        g_autofree char *id = system->own_id(gradebook, row);
        if (id)
            g_array_append_val(gradebook->pupil_rows, row);
    }
    if (!find_column(gradebook, system, column, error) || !read_most(gradebook, system, error))
        return false;
    for (guint i = 0; i < gradebook->pupil_rows->len; i++) {
        const guint row = pupil_row(gradebook, i);
        if (!(gradebook->owners[row] = owner_of(gradebook, system, roster, row)))
            remark_on_row(gradebook, row, g_strdup("has no hand-in, and is left as it was"));
    }
    return true;
}

struct gradebook *gradebook_open(const char *path, const char *column, const struct roster *roster,
                                 GError **error) {
    struct sheet *sheet = sheet_open(path, error);
    if (!sheet)
        return NULL;
    struct gradebook *gradebook = g_new(struct gradebook, 1);
    *gradebook =
        (struct gradebook){sheet, .owners = g_new0(const struct student *, sheet->rows->len),
                           .pupil_rows = g_array_new(false, false, sizeof(guint)),
                           .remarks = g_ptr_array_new_with_free_func(g_free)};
    const struct system *system = NULL;
    for (size_t i = 0; !system && i < G_N_ELEMENTS(systems); i++) {
        gradebook->header = 0;
        system = systems[i].find_header(&gradebook->header, sheet) ? &systems[i] : NULL;
    }
    if (!system)
        fail(error,
             "%s is neither a Canvas export, with the columns Student and ID, nor a Moodle "
             "worksheet, whose rows start as in \"Participant 123\"",
             path);
    if (!system || !read_rows(gradebook, system, column, roster, error))
        g_clear_pointer(&gradebook, gradebook_free);
    return gradebook;
}

void gradebook_free(struct gradebook *gradebook) {
    sheet_free(gradebook->sheet);
    g_array_unref(gradebook->pupil_rows);
    g_ptr_array_unref(gradebook->remarks);
    g_free((void *)gradebook->owners);
    g_free(gradebook);
}

const char *gradebook_enter(struct gradebook *gradebook, const struct student *student,
                            const struct points *points) {
    guint row = 0, count = 0;
    for (guint i = 0; i < gradebook->sheet->rows->len; i++)
        if (gradebook->owners[i] == student && count++ == 0)
            row = i;
    if (count != 1)
        return count ? "More than one row of the gradebook fits this id, so none is filled in."
                     : "No row of the gradebook has this id.";
    const char *before = sheet_text(gradebook->sheet, row, gradebook->column);
    if (g_ascii_strcasecmp(before, "EX") == 0)
        return gradebook_excused;
    if (!points)
        return NULL;
    const double scale =
        gradebook->most > 0 && points->most > 0 ? gradebook->most / points->most : 1;
    const double mark = round(100 * scale * points->earned) / 100;
    g_autofree char *text = g_strdup_printf("%.10g", mark);
    double old_mark = 0;
    if (*before && !(sheet_number(&old_mark, before) && fabs(old_mark - mark) < 0.005))
        remark_on_row(gradebook, row, g_strdup_printf("had %s, and now has %s", before, text));
    sheet_replace(gradebook->sheet, row, gradebook->column,
                  gradebook->has_decimal_commas ? g_strdelimit(text, ".", ',') : text);
    return NULL;
}
