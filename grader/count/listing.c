#include "grader/count/listing.h"

#include "common/text.h"
#include "grader/output/terminal.h"
#include "grader/ptx/ptx.h"

struct listing {
    FILE *out;
    char **library_folders;
    char *file; // the source file that the next instruction comes from
    int line;
    bool is_shown;
};

static void move_to(struct listing *listing, const char *escaped_file, const char *line_text) {
    g_autofree char *file = g_strcompress(escaped_file);
    const int line = (int)g_ascii_strtoll(line_text, NULL, 10);
    if (line == 0 || ptx_is_library(file, (const char *const *)listing->library_folders) ||
        (line == listing->line && g_strcmp0(file, listing->file) == 0))
        return;
    g_free(listing->file);
    listing->file = g_steal_pointer(&file);
    listing->line = line;
    listing->is_shown = false;
}

static void print_instruction(struct listing *listing, const char *text) {
    if (listing->file && !listing->is_shown) {
        g_autofree char *source = text_read(listing->file, NULL);
        g_autofree char *line = text_line(source ? source : "", listing->line);
        print_styled(listing->out, STYLE_BOLD, "%5d | %s\n", listing->line, line);
    }
    listing->is_shown = true;
    g_autofree char *tidy = text_replace("\\s+", text, " ");
    const int indent = g_str_has_suffix(tidy, ":") ? 8 : 12;
    print_styled(listing->out, STYLE_PLAIN, "%*s%s\n", indent, "", g_strstrip(tidy));
}

static char **lines_between(const char *text, const char *opening, const char *closing) {
    const char *start = strstr(text, opening);
    start = start ? start + strlen(opening) : "";
    const char *end = strstr(start, closing);
    g_autofree char *body = g_strndup(start, end ? (size_t)(end - start) : strlen(start));
    return g_strsplit(body, "\n", -1);
}

static void follow_ptx_location(struct listing *listing, const char *line, const char *files) {
    g_auto(GStrv) location = text_match_groups("^\\.loc\\s+(\\d+)\\s+(\\d+)", line);
    g_autofree char *pattern =
        location ? g_strdup_printf("\\.file\\s+%s\\s+\"(.*)\"", location[1]) : NULL;
    g_auto(GStrv) file = pattern && files ? text_match_groups(pattern, files) : NULL;
    if (file)
        move_to(listing, file[1], location[2]);
}

void print_ptx_listing(FILE *out, const char *ptx, const char *kernel, char **library_folders) {
    struct listing listing = {out, .library_folders = library_folders};
    g_autofree char *heading = g_strdup_printf(".entry %s(", kernel);
    const char *entry = strstr(ptx, heading), *files = strstr(ptx, "\n\t.file");
    g_auto(GStrv) lines = lines_between(entry ? entry : "", "\n{\n", "\n}\n");
    for (char **line = lines; *line; line++) {
        g_strstrip(*line);
        follow_ptx_location(&listing, *line, files);
        if (**line && **line != '.' && !g_str_has_prefix(*line, "//"))
            print_instruction(&listing, *line);
    }
    g_free(listing.file);
}

// Repairs a file name. ptxas takes its last backslash for a separator: \303\251 becomes \303/251.
static void restore_last_escape(char *escaped_file) {
    g_autofree char *file = g_strcompress(escaped_file);
    if (!g_file_test(file, G_FILE_TEST_EXISTS) && text_matches("/[23][0-7]{2}[^/]*$", escaped_file))
        *strrchr(escaped_file, '/') = '\\';
}

// nvdisasm writes one location for each level of inlining, innermost first. The first that is in
// the user's own code is used.
void print_sass_listing(FILE *out, const char *sass, const char *kernel, char **library_folders) {
    struct listing listing = {out, .library_folders = library_folders};
    g_autofree char *heading = g_strdup_printf("\n.text.%s:\n", kernel);
    g_auto(GStrv) lines = lines_between(sass, heading, "\n//---");
    bool is_placed = false;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) place = text_match_groups("//## File \"(.*?)\", line (\\d+)", *line);
        g_auto(GStrv) code =
            text_match_groups("^(?:\\s*/\\*[0-9a-f]+\\*/\\s*(?!\\s|NOP)|(?=\\.L_.*:))(.*)", *line);
        if (place && !is_placed) {
            restore_last_escape(place[1]);
            is_placed = !ptx_is_library(place[1], (const char *const *)library_folders);
            move_to(&listing, place[1], place[2]);
        } else if (code) {
            is_placed = false;
            print_instruction(&listing, code[1]);
        }
    }
    g_free(listing.file);
}
