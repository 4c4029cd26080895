#include "grader/class/gradebook.h"

#include <math.h>

#include "common/failure.h"
#include "common/text.h"

const char gradebook_excused[] = "The gradebook has this student excused, and is left so.";

static const char *const canvas_id_titles[] = {"SIS User ID", "SIS Login ID", "Integration ID"};

// The parts of a gradebook that differ between Canvas and Moodle.
struct system {
    enum layout layout; // the layout of this system's downloads
    bool (*find_header)(guint *out, const struct sheet *sheet);
    // Returns the id of the row's student in this system's downloads; NULL for any other row.
    const char *(*own_id)(const struct gradebook *gradebook, guint row);
    bool (*is_usual_column)(const struct gradebook *gradebook, int column);
    // Returns the text of the column's maximum mark, or "" if none is given.
    const char *(*most)(const struct gradebook *gradebook, int column);
    void (*add_person)(struct gradebook *gradebook, guint row, const char *id);
};

static const char *title_of(const struct gradebook *gradebook, int column) {
    return sheet_text(gradebook->sheet, gradebook->header, column);
}

static guint student_row(const struct gradebook *gradebook, guint index) {
    return g_array_index(gradebook->student_rows, guint, index);
}

static bool canvas_header(guint *out, const struct sheet *sheet) {
    for (*out = 0; *out < sheet->rows->len; ++*out)
        if (sheet_find(sheet, *out, "ID") >= 0 &&
            (sheet_find(sheet, *out, "Student") >= 0 || sheet_find(sheet, *out, "LastName") >= 0))
            return true;
    return false;
}

static const char *canvas_id(const struct gradebook *gradebook, guint row) {
    const struct sheet *sheet = gradebook->sheet;
    const char *id = sheet_text(sheet, row, sheet_find(sheet, gradebook->header, "ID"));
    return *id ? id : NULL;
}

static bool canvas_identifies(const struct gradebook *gradebook, int column) {
    for (size_t i = 0; i < G_N_ELEMENTS(canvas_id_titles); i++)
        if (g_ascii_strcasecmp(title_of(gradebook, column), canvas_id_titles[i]) == 0)
            return true;
    return false;
}

// Returns whether the column is an assignment. A Canvas export ends each assignment's title with
// its number in parentheses; the columns of totals have no number.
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

// Returns the column's maximum mark from the row "Points Possible", which has no id.
static const char *canvas_most(const struct gradebook *gradebook, int column) {
    for (guint row = gradebook->header + 1; row < gradebook->sheet->rows->len; row++) {
        const char *most = sheet_text(gradebook->sheet, row, column);
        if (!canvas_id(gradebook, row) && g_ascii_isdigit(*most))
            return most;
    }
    return "";
}

static void add_canvas_person(struct gradebook *gradebook, guint row, const char *id) {
    const struct sheet *sheet = gradebook->sheet;
    g_autoptr(GString) name = g_string_new("");
    for (const char *const *title = (const char *[]){"Student", "LastName", "FirstName", NULL};
         *title; title++) {
        const char *part = sheet_text(sheet, row, sheet_find(sheet, gradebook->header, *title));
        g_string_append_printf(name, "%s%s", name->len && *part ? ", " : "", part);
    }
    struct person *person = people_add(gradebook->people, id, name->str, "", "");
    for (int column = 0; column < sheet_width(sheet, row); column++)
        if (canvas_identifies(gradebook, column))
            person_add_id(person, sheet_text(sheet, row, column));
}

// Returns the number in "Participant 123", in any language.
static const char *participant_number(const struct sheet *sheet, guint row) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\D+(\\d+)$", sheet_text(sheet, row, 0), G_REGEX_RAW, 0);
    return parts[0] && parts[1] && (*sheet_text(sheet, row, 1) || *sheet_text(sheet, row, 2))
               ? text_keep(parts[1])
               : NULL;
}

static bool moodle_header(guint *out, const struct sheet *sheet) {
    for (guint row = 1; row < sheet->rows->len; row++) {
        if (participant_number(sheet, row))
            return true;
        *out = *sheet_text(sheet, row, 0) ? row : *out;
    }
    return false;
}

static const char *moodle_id(const struct gradebook *gradebook, guint row) {
    return participant_number(gradebook->sheet, row);
}

// Returns the column's maximum mark, or "". Moodle repeats it in every row of the next column.
static const char *moodle_most(const struct gradebook *gradebook, int column) {
    const char *most = "";
    for (guint i = 0; i < gradebook->student_rows->len; i++) {
        const char *text = sheet_text(gradebook->sheet, student_row(gradebook, i), column + 1);
        if (!*text || text[strspn(text, "0123456789.,")] || (i > 0 && strcmp(text, most) != 0))
            return "";
        most = text;
    }
    return most;
}

// Returns whether the column is Moodle's grade. Titles may be translated, so without the English
// title the column is found by the maximum beside it.
static bool is_moodle_grade(const struct gradebook *gradebook, int column) {
    int last = sheet_width(gradebook->sheet, gradebook->header) - 2;
    const int in_english = sheet_find(gradebook->sheet, gradebook->header, "Grade");
    while (last > 1 && !*moodle_most(gradebook, last))
        last--;
    return column == (in_english >= 0 ? in_english : last) && column > 1;
}

// Adds the row's student, who is identified by the columns before Status. With blind marking there
// is only one such column.
static void add_moodle_person(struct gradebook *gradebook, guint row, const char *id) {
    const struct sheet *sheet = gradebook->sheet;
    const struct moodle_columns columns = gradebook->moodle;
    const int end = columns.status >= 0 ? columns.status : gradebook->column;
    struct person *person =
        people_add(gradebook->people, id, end > 1 ? sheet_text(sheet, row, 1) : "",
                   sheet_text(sheet, row, columns.group), "");
    for (int column = 0; column < end; column++)
        person_add_id(person, sheet_text(sheet, row, column));
}

static const struct system systems[] = {
    {LAYOUT_CANVAS, canvas_header, canvas_id, is_canvas_assignment, canvas_most, add_canvas_person},
    {LAYOUT_MOODLE, moodle_header, moodle_id, is_moodle_grade, moodle_most, add_moodle_person},
};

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
        if (!asked || strcasestr(title_of(gradebook, column), asked)) {
            gradebook->column = column;
            count++;
        }
    }
    return count == 1 ||
           fail(error, "%s has %s column %s%s. Name one with --column%s%s", sheet->path,
                count ? "more than one" : "no", asked ? "like " : "for marks", asked ? asked : "",
                usual->len ? ":" : "", usual->str);
}

static void remark_on_row(struct gradebook *gradebook, guint row, const char *what) {
    sentences_add(gradebook->remarks, "Row %u of the gradebook (%s, %s) %s.", row + 1,
                  sheet_text(gradebook->sheet, row, 0), sheet_text(gradebook->sheet, row, 1), what);
}

static bool read_most(struct gradebook *gradebook, const struct system *system, GError **error) {
    const struct sheet *sheet = gradebook->sheet;
    const char *most = system->most(gradebook, gradebook->column);
    if (*most && !text_to_number(&gradebook->most, most))
        return fail(error, "%s: the column is out of \"%s\", which is not a plain number",
                    sheet->path, most);
    if (gradebook->most == 0 && gradebook->layout == LAYOUT_MOODLE)
        return fail(error,
                    "%s: the column \"%s\" has no Maximum Grade beside it. An assignment that is "
                    "graded on a scale takes no points",
                    sheet->path, title_of(gradebook, gradebook->column));
    if (gradebook->most == 0)
        sentences_add(gradebook->remarks,
                      "The gradebook's column has no Points Possible above 0, so marks "
                      "are entered as they are in grades.csv, and not scaled.");
    gradebook->has_decimal_commas =
        strchr(most, ',') || (sheet->separator == ';' && !strchr(most, '.'));
    return true;
}

static bool read_rows(struct gradebook *gradebook, const struct system *system, const char *column,
                      GError **error) {
    const struct sheet *sheet = gradebook->sheet;
    gradebook->layout = system->layout;
    if (system->layout == LAYOUT_MOODLE)
        gradebook->moodle = moodle_find_columns(sheet, gradebook->header);
    for (guint row = gradebook->header + 1; row < sheet->rows->len; row++)
        if (system->own_id(gradebook, row))
            g_array_append_val(gradebook->student_rows, row);
    if (!find_column(gradebook, system, column, error) || !read_most(gradebook, system, error))
        return false;
    for (guint i = 0; i < gradebook->student_rows->len; i++) {
        const guint row = student_row(gradebook, i);
        system->add_person(gradebook, row, system->own_id(gradebook, row));
    }
    gradebook->is_claimed = g_new0(bool, gradebook->people->len + 1);
    return true;
}

static const struct system *find_system(struct gradebook *gradebook, GError **error) {
    const struct sheet *sheet = gradebook->sheet;
    if (sheet_find_row(sheet, "github_username") >= 0 ||
        sheet_find_row(sheet, "canvas_user_id") >= 0) {
        fail(error, "%s is a list of students, and has no marks. Give it with --roster",
             sheet->path);
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
        gradebook->header = 0;
        if (systems[i].find_header(&gradebook->header, sheet))
            return &systems[i];
    }
    fail(error,
         "%s is neither a Canvas export, with the columns Student and ID, nor a Moodle worksheet, "
         "whose rows start as in \"Participant 123\"",
         sheet->path);
    return NULL;
}

struct gradebook *gradebook_open(const char *path, const char *column, GError **error) {
    struct sheet *sheet = sheet_open(path, error);
    if (!sheet)
        return NULL;
    struct gradebook *gradebook = g_new(struct gradebook, 1);
    *gradebook = (struct gradebook){sheet, .moodle = {-1, -1, -1, -1}, .people = people_new(),
                                    .student_rows = g_array_new(false, false, sizeof(guint)),
                                    .remarks = g_ptr_array_new()};
    const struct system *system = find_system(gradebook, error);
    if (!system || !read_rows(gradebook, system, column, error))
        g_clear_pointer(&gradebook, gradebook_free);
    return gradebook;
}

void gradebook_free(struct gradebook *gradebook) {
    sheet_free(gradebook->sheet);
    g_ptr_array_unref(gradebook->people);
    g_array_unref(gradebook->student_rows);
    g_ptr_array_unref(gradebook->remarks);
    g_free(gradebook->is_claimed);
    g_free(gradebook);
}

// Returns how many rows have the person's id, and sets `index` to one of those people.
static guint find_person(guint *index, const struct gradebook *gradebook,
                         const struct person *person) {
    guint count = 0;
    for (guint i = 0; person && i < gradebook->people->len; i++)
        if (ids_match(((const struct person *)gradebook->people->pdata[i])->id, person->id)) {
            *index = i;
            count++;
        }
    return count;
}

struct arrival gradebook_arrival(const struct gradebook *gradebook, const struct person *person) {
    guint index = 0;
    if (find_person(&index, gradebook, person) != 1)
        return (struct arrival){.kind = ARRIVAL_UNSTATED};
    const guint row = student_row(gradebook, index);
    return moodle_arrival(sheet_text(gradebook->sheet, row, gradebook->moodle.status),
                          sheet_text(gradebook->sheet, row, gradebook->moodle.modified));
}

static void enter_mark(struct gradebook *gradebook, guint row, const struct points *points) {
    const double scale =
        gradebook->most > 0 && points->most > 0 ? gradebook->most / points->most : 1;
    double mark = round(100 * scale * points->earned) / 100;
    if (gradebook->layout == LAYOUT_MOODLE && mark > gradebook->most) {
        remark_on_row(gradebook, row,
                      text_keep_format("has earned %g and gets %g, since Moodle takes no more",
                                       mark, gradebook->most));
        mark = gradebook->most;
    }
    g_autofree char *text = g_strdup_printf("%.10g", mark);
    const char *before = sheet_text(gradebook->sheet, row, gradebook->column);
    double old_mark = 0;
    if (*before && !(text_to_number(&old_mark, before) && fabs(old_mark - mark) < 0.005))
        remark_on_row(gradebook, row, text_keep_format("had %s, and now has %s", before, text));
    sheet_replace(gradebook->sheet, row, gradebook->column,
                  gradebook->has_decimal_commas ? g_strdelimit(text, ".", ',') : text);
}

const char *gradebook_enter(struct gradebook *gradebook, const struct person *person,
                            const struct points *points, const char *feedback) {
    guint index = 0;
    const guint count = find_person(&index, gradebook, person);
    if (count != 1)
        return count ? "More than one row of the gradebook fits this id, so none is filled in."
                     : "No row of the gradebook has this id. If the work is a listed student's, "
                       "give their `id` in adjustments.csv, with this one under `handin`.";
    gradebook->is_claimed[index] = true;
    const guint row = student_row(gradebook, index);
    if (g_ascii_strcasecmp(sheet_text(gradebook->sheet, row, gradebook->column), "EX") == 0)
        return gradebook_excused;
    if (!points)
        return NULL;
    enter_mark(gradebook, row, points);
    const int comments = gradebook->moodle.comments;
    if (comments >= 0) {
        g_autofree char *comment =
            moodle_comment(sheet_text(gradebook->sheet, row, comments), feedback);
        sheet_replace(gradebook->sheet, row, comments, comment);
    }
    return NULL;
}

void gradebook_finish(struct gradebook *gradebook) {
    for (guint i = 0; i < gradebook->people->len; i++)
        if (!gradebook->is_claimed[i])
            remark_on_row(gradebook, student_row(gradebook, i),
                          "has no hand-in, and is left as it was");
    if (gradebook->layout == LAYOUT_MOODLE && gradebook->moodle.comments < 0)
        sentences_add(gradebook->remarks,
                      "The worksheet has no column Feedback comments, so it carries no "
                      "feedback. Turn them on in the assignment, and export it again.");
}
