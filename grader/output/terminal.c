#include "grader/output/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "common/text.h"
#include "grader/ptx/kernel_names.h"

enum { WIDEST_COLUMNS = 100, NARROWEST_COLUMNS = 60, QUOTED_COLUMNS = 88 };

static bool has_colour(FILE *out) {
    return isatty(fileno(out)) && !g_getenv("NO_COLOR") && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static int width_of(FILE *out) {
    struct winsize size;
    const bool known = ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known ? CLAMP(size.ws_col, NARROWEST_COLUMNS, WIDEST_COLUMNS) : WIDEST_COLUMNS;
}

void print_styled(FILE *out, enum style style, const char *format, ...) {
    static const char *const codes[] = {[STYLE_BOLD] = "1",
                                        [STYLE_FAINT] = "2",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_BAD] = "31",
                                        [STYLE_WARNING] = "33"};
    DECLARE_FORMATTED(raw, format);
    g_autofree char *text = text_clean(raw);
    if (style != STYLE_PLAIN && has_colour(out))
        fprintf(out, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, out);
}

void start_new_screen(FILE *out) {
    fputs(has_colour(out) ? "\033[H\033[2J" : "\n", out);
}

// Returns how many bytes of `text` go on this line: up to a newline, or the last space that fits.
static size_t line_bytes(const char *text, int room) {
    const char *end = text, *last_space = NULL;
    for (int column = 0; *end && *end != '\n'; column++, end = g_utf8_next_char(end)) {
        if (*end == ' ')
            last_space = end;
        if (column >= room && last_space)
            return last_space - text;
    }
    return end - text;
}

void print_wrapped(FILE *out, int indent, const char *format, ...) {
    DECLARE_FORMATTED(raw, format);
    g_autofree char *text = text_clean(raw);
    const int room = MAX(width_of(out) - indent, 20);
    for (const char *rest = text;;) {
        const size_t length = line_bytes(rest, room);
        fprintf(out, "%*s%.*s\n", rest == text ? 0 : indent, "", (int)length, rest);
        if (!rest[length] || !rest[length + 1])
            return;
        rest += length + 1;
    }
}

void print_launch_heading(FILE *out, const struct ptx_kernel *kernel, const uint32_t grid[3],
                          const uint32_t block[3]) {
    g_autofree char *title = launch_title(kernel->name, grid, block);
    fputc('\n', out);
    print_styled(out, STYLE_BOLD, "%s", title);
    if (kernel->file) {
        g_autofree char *name = g_path_get_basename(kernel->file);
        print_styled(out, STYLE_PLAIN, "  %s:%d", name, kernel->line);
    }
}

void print_finding(FILE *out, int indent, const struct finding *finding, const char *source) {
    fprintf(out, "\n%*s", indent, "");
    if (finding->line > 0)
        print_styled(out, STYLE_BOLD, "%s:%d: ", finding->file, finding->line);
    const bool is_wrong = finding_severity(finding->code) == SEVERITY_WRONG;
    print_styled(out, is_wrong ? STYLE_BAD : STYLE_WARNING, "%s", finding_name(finding->code));
    fputc('\n', out);
    g_autofree char *line = source && finding->line > 0 ? text_line(source, finding->line) : NULL;
    if (line && *line) {
        print_styled(out, STYLE_FAINT, "%*s| %.*s", indent + 2, "", QUOTED_COLUMNS, line);
        fputc('\n', out);
    }
    fprintf(out, "%*s", indent + 2, "");
    print_wrapped(out, indent + 2, "%s", finding->message);
}
