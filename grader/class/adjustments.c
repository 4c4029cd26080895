#include "grader/class/adjustments.h"

#include <math.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/class/sheet.h"
#include "grader/grading/course/dates.h"

enum column {
    ID,
    LAB,
    EXTENSION_DAYS,
    DAYS_LATE,
    POINTS,
    ADD,
    CHOSEN_FILE,
    NOTE,
    UPLOAD,
    SUBMITTED,
    HANDIN,
    WRITTEN,
    COLUMN_COUNT
};
static const char *const titles[COLUMN_COUNT + 1] = {
    "id",   "lab",  "extension_days", "days_late", "points", "add",
    "file", "note", "upload",         "submitted", "handin", "written"};
static const double largest_number = 1e5;

struct reading {
    const struct sheet *sheet;
    const char *name;
    const struct course *course;
    int columns[COLUMN_COUNT], name_column;
    guint row;
};

static const char *text_in(const struct reading *reading, enum column column) {
    return sheet_text(reading->sheet, reading->row, reading->columns[column]);
}

static bool read_number(double *out, const struct reading *reading, enum column column,
                        GError **error) {
    const double least = column == ADD ? -largest_number : 0;
    *out = NAN;
    return !*text_in(reading, column) ||
           (text_to_number(out, text_in(reading, column)) && *out >= least &&
            *out <= largest_number) ||
           fail(error, "`%s` must be a plain number%s, such as 2 or 2.5, and not \"%s\"",
                titles[column], column == ADD ? "" : " of 0 or more", text_in(reading, column));
}

static bool read_lab(const struct lab **out, const struct reading *reading, GError **error) {
    *out = course_lab_named(reading->course, text_in(reading, LAB));
    if (*out || !*text_in(reading, LAB))
        return true;
    double number = 0; // a spreadsheet turns 05 into 5, or into 5.0
    const char *name = text_to_number(&number, text_in(reading, LAB))
                           ? text_keep_format("%g", number)
                           : text_in(reading, LAB);
    struct lab *named = lab_open(name, error);
    if (!named)
        return false;
    *out = course_lab_named(reading->course, named->name);
    if (!*out)
        fail(error, "%s is not one of the labs being graded", named->name);
    lab_free(named);
    return *out != NULL;
}

// Reads the `submitted` cell. A time without a zone is taken to be in the deadline's zone.
static bool read_submitted(struct adjustment *row, const struct reading *reading, GError **error) {
    if (!*text_in(reading, SUBMITTED))
        return true;
    const struct course *course = reading->course;
    GDateTime *due = NULL;
    for (guint i = 0; i < course->labs->len && !due; i++)
        if (!row->lab || row->lab == course->labs->pdata[i])
            due = course_terms(course, course->labs->pdata[i])->due;
    if (!due)
        return fail(error, "`submitted` needs a `due` in the course file");
    if (!isnan(row->days_late))
        return fail(error, "`submitted` and `days_late` are both given. Keep one");
    g_autoptr(GDateTime) time = date_from_text(text_in(reading, SUBMITTED), due, error);
    if (!time)
        g_prefix_error(error, "`submitted` ");
    row->submitted_s = time ? g_date_time_to_unix(time) : 0;
    return time != NULL;
}

static bool check_written(struct adjustment *row, const struct course *course, GError **error) {
    if (isnan(row->written))
        return true;
    if (!row->lab && course->labs->len > 1)
        return fail(error, "`written` needs its `lab`");
    const struct lab *lab = row->lab ? row->lab : course->labs->pdata[0];
    const double most = course_terms(course, lab)->written_points;
    return row->written <= most ||
           fail(error, "`written` is %g, and the course file gives the answers to %s %g points",
                row->written, lab->name, most);
}

bool adjustment_is_general(const struct adjustment *row) {
    return strcmp(row->id, ALL_UNSTATED) == 0 || strcmp(row->id, ALL_LATE) == 0;
}

bool adjustment_gives_lateness(const struct adjustment *row) {
    return !isnan(row->days_late) || row->submitted_s != 0;
}

static bool both_given(double a, double b) {
    return !isnan(a) && !isnan(b);
}

bool adjustments_clash(const struct adjustment *a, const struct adjustment *b) {
    const bool is_same_upload = a->upload == b->upload || (isnan(a->upload) && isnan(b->upload));
    if (is_same_upload && both_given(a->written, b->written) &&
        (!a->lab || !b->lab || a->lab == b->lab))
        return true;
    return a->lab == b->lab &&
           (both_given(a->points, b->points) || both_given(a->extension_days, b->extension_days) ||
            (is_same_upload && adjustment_gives_lateness(a) && adjustment_gives_lateness(b)));
}

static bool check_row(const struct adjustment *row, const GPtrArray *earlier, GError **error) {
    const bool has_others = !isnan(row->points) || !isnan(row->add) || !isnan(row->written) ||
                            !isnan(row->extension_days) || *row->file || *row->handin;
    if (adjustment_is_general(row) && has_others)
        return fail(error, "the id %s takes only `days_late` or `submitted`", row->id);
    if (!isnan(row->upload) && !adjustment_gives_lateness(row) && isnan(row->written) &&
        (isnan(row->points) || !row->lab))
        return fail(error,
                    "`upload` goes with `days_late`, `submitted`, `written` or a lab's `points`");
    for (guint i = 0; i < earlier->len; i++) {
        const struct adjustment *other = earlier->pdata[i];
        if (other != row && adjustments_clash(other, row) && strcmp(other->id, row->id) == 0)
            return fail(error, "an earlier row gives %s the same kind of figure. Keep one",
                        row->id);
    }
    return true;
}

static bool read_row(GPtrArray *adjustments, const struct reading *reading, GError **error) {
    if (!*text_in(reading, ID))
        return fail(error, "the id is missing");
    const struct sheet *sheet = reading->sheet;
    const struct adjustment texts = {
        reading->name,
        sheet_name(sheet, reading->row, reading->columns[ID]),
        text_keep(sheet_text(sheet, reading->row, reading->name_column)),
        .file = sheet_name(sheet, reading->row, reading->columns[CHOSEN_FILE]),
        .note = text_keep(text_in(reading, NOTE)),
        .handin = sheet_name(sheet, reading->row, reading->columns[HANDIN])};
    struct adjustment *row = g_memdup2(&texts, sizeof texts);
    g_ptr_array_add(adjustments, row);
    return read_lab(&row->lab, reading, error) &&
           read_number(&row->extension_days, reading, EXTENSION_DAYS, error) &&
           read_number(&row->days_late, reading, DAYS_LATE, error) &&
           read_number(&row->upload, reading, UPLOAD, error) &&
           read_number(&row->points, reading, POINTS, error) &&
           read_number(&row->add, reading, ADD, error) &&
           read_number(&row->written, reading, WRITTEN, error) &&
           read_submitted(row, reading, error) && check_written(row, reading->course, error) &&
           check_row(row, adjustments, error);
}

// Returns whether the row has no effect, because it gives at most a student, a lab and an upload.
static bool is_blank(const struct reading *reading) {
    for (int column = LAB + 1; column < COLUMN_COUNT; column++)
        if (column != UPLOAD && *text_in(reading, column))
            return false;
    return true;
}

// Returns whether the row is in written.csv, for a lab that no longer has written points.
static bool is_left_over(const struct reading *reading) {
    if (strcmp(reading->name, WRITTEN_FILE) != 0 || !*text_in(reading, WRITTEN))
        return false;
    const struct lab *lab = course_lab_named(reading->course, text_in(reading, LAB));
    if (lab)
        return course_terms(reading->course, lab)->written_points == 0;
    g_auto(GStrv) all_labs = lab_names();
    return g_strv_contains((const char *const *)all_labs, text_in(reading, LAB));
}

// Checks the title of a column that is not read. The instructor's own columns are ignored. A title
// that looks like a misspelling of a real one is an error, or its values would be silently lost.
static bool check_other_title(GPtrArray *remarks, const struct reading *reading, const char *title,
                              GError **error) {
    if (g_regex_match_simple("^((full|first|last|student)[ _]?)?(name|student|e-?mail( address)?|"
                             "section|group|out_of|)$",
                             title, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return true;
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (g_ascii_strcasecmp(title, titles[i]) == 0)
            return fail(error, "the column \"%s\" is there twice", title);
    if (text_nearest(title, titles) ||
        g_regex_match_simple("\\blate|_late|exten|point|\\bday|\\bmark|score|grade|bonus|penalt",
                             title, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return fail(error, "the column \"%s\" looks like a slip for one of %.*s,written. Rename it",
                    title, (int)strlen(ADJUSTMENTS_HEADER) - 1, ADJUSTMENTS_HEADER);
    sentences_add(remarks, "The column \"%s\" of %s is not read.", title, reading->name);
    return true;
}

static bool read_header(struct reading *reading, GPtrArray *remarks, GError **error) {
    const struct sheet *sheet = reading->sheet;
    reading->name_column = sheet_find(sheet, reading->row, "name");
    for (int i = 0; i < COLUMN_COUNT; i++)
        reading->columns[i] = sheet_find(sheet, reading->row, titles[i]);
    for (int column = 0; column < sheet_width(sheet, reading->row); column++) {
        bool is_known = false;
        for (int i = 0; i < COLUMN_COUNT; i++)
            is_known |= reading->columns[i] == column;
        if (!is_known &&
            !check_other_title(remarks, reading, sheet_text(sheet, reading->row, column), error))
            return false;
    }
    return true;
}

static bool read_rows(GPtrArray *adjustments, GPtrArray *remarks, struct reading *reading,
                      GError **error) {
    const struct sheet *sheet = reading->sheet;
    const int header = sheet_find_row(sheet, "id");
    if (header < 0)
        return !g_regex_match_simple("[[:alnum:]]", sheet->bytes, G_REGEX_RAW, 0) ||
               fail(error, "no row of titles has a column `id`");
    reading->row = header;
    if (!read_header(reading, remarks, error))
        return false;
    const int width = sheet_width(sheet, reading->row);
    for (reading->row++; reading->row < sheet->rows->len; reading->row++) {
        if (*sheet_text(sheet, reading->row, width))
            return fail(error,
                        "there are more cells than titles. Put quotes around one with a comma");
        if (is_left_over(reading))
            sentences_add(remarks, "%s has points for %s, whose answers are no longer marked.",
                          reading->name, text_in(reading, LAB));
        else if (!is_blank(reading) && !read_row(adjustments, reading, error))
            return false;
    }
    return true;
}

bool adjustments_read(GPtrArray *adjustments, GPtrArray *remarks, const char *folder,
                      const char *sheet, const struct course *course, GError **error) {
    g_autofree char *path = g_build_filename(folder, sheet, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(sheet_t) cells = sheet_open(path, error);
    if (!cells)
        return false;
    struct reading reading = {cells, sheet, .course = course};
    if (read_rows(adjustments, remarks, &reading, error))
        return true;
    g_prefix_error(error, "%s: in row %u, ", path, reading.row + 1);
    return false;
}
