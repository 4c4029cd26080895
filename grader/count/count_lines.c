// Prints a table of one launch's counts for each source line.
#include "grader/count/count_report.h"

#include "common/text.h"
#include "grader/analysis/line_columns.h"
#include "grader/output/terminal.h"

enum { TABLE_COLUMNS = 100, LEAST_SOURCE_COLUMNS = 30 };

// A line is busy if it has this share of some column's total.
static const double busy_share = 0.03;

// Returns a column's width, or 0 if it would hold only zeros.
static int column_width(const struct line_column *column, const struct launch_counts *launch) {
    const double total = column->amount(&launch->total);
    return total > 0 ? 2 + (int)MAX(strlen(column->heading), strlen(text_count(total).text)) : 0;
}

static bool is_busy(const struct line_counts *line, const struct launch_counts *launch) {
    for (size_t i = 0; i < LINE_COLUMNS; i++) {
        const double amount = line_columns[i].amount(&line->counts);
        if (amount > 0 && amount >= busy_share * line_columns[i].amount(&launch->total))
            return true;
    }
    return false;
}

static void print_heading(FILE *out, const struct launch_counts *launch) {
    print_styled(out, STYLE_FAINT, "\n  line");
    for (size_t i = 0; i < LINE_COLUMNS; i++)
        if (column_width(&line_columns[i], launch) > 0)
            print_styled(out, STYLE_FAINT, "%*s", column_width(&line_columns[i], launch),
                         line_columns[i].heading);
    fputc('\n', out);
}

static void print_line(FILE *out, const struct line_counts *line, const char *source,
                       const struct launch_counts *launch) {
    int used = fprintf(out, "%6d", line->place.line);
    for (size_t i = 0; i < LINE_COLUMNS; i++) {
        const int width = column_width(&line_columns[i], launch);
        const double amount = line_columns[i].amount(&line->counts);
        if (width > 0)
            used += fprintf(out, "%*s", width, amount > 0 ? text_count(amount).text : "");
    }
    g_autofree char *text = text_line(source ? source : "", line->place.line);
    const int room = MAX(TABLE_COLUMNS - used - 2, LEAST_SOURCE_COLUMNS);
    const bool is_cut = (int)strlen(text) > room;
    print_styled(out, STYLE_PLAIN, "  %.*s%s\n", is_cut ? room - 3 : room, text,
                 is_cut ? "..." : "");
}

void print_launch_lines(FILE *out, const struct launch_counts *launch, bool in_full) {
    print_heading(out, launch);
    const char *file = NULL;
    g_autofree char *source = NULL;
    for (size_t i = 0; i < launch->line_count; i++) {
        const struct line_counts *line = &launch->lines[i];
        if (!line->place.file || !(in_full || is_busy(line, launch)))
            continue;
        if (g_strcmp0(line->place.file, file) != 0) {
            g_autofree char *name = g_path_get_basename(line->place.file);
            if (file || g_strcmp0(line->place.file, launch->kernel->file) != 0)
                print_styled(out, STYLE_FAINT, "  in %s:\n", name);
            file = line->place.file;
            g_free(source);
            source = text_read(file, NULL);
        }
        print_line(out, line, source, launch);
    }
}
