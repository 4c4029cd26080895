#include "grader/workspace/notes.h"

#include <glib.h>
#include <stdbool.h>

static bool is_heading(const char *line) {
    return g_regex_match_simple("^(## |### *\\d)", line, G_REGEX_RAW, 0);
}

// An answer may also follow the number, on the heading's own line.
static bool is_blank_answer(char *const *line) {
    if (!g_regex_match_simple("^### *\\d+[.:)]?$", *line, G_REGEX_RAW, 0))
        return false;
    do
        line++;
    while (*line && !**line);
    return !*line || is_heading(*line);
}

char *notes_blanks(const char *text) {
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    GString *blanks = g_string_new("");
    const char *unnamed_section = "Answers";
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "## "))
            unnamed_section = *line + strlen("## ");
        if (!is_blank_answer(line))
            continue;
        if (unnamed_section)
            g_string_append_printf(blanks, "%s%s ", blanks->len ? "; " : "", unnamed_section);
        const char *number = *line + strspn(*line, "# ");
        g_string_append_printf(blanks, "%s%.*s", unnamed_section ? "" : ", ",
                               (int)strspn(number, "0123456789"), number);
        unnamed_section = NULL;
    }
    return g_string_free(blanks, false);
}

static void clear_answer(void *element) {
    struct notes_answer *answer = element;
    g_free(answer->place);
    g_free(answer->text);
}

static void end_answer(GArray *answers, GString *place, GString *body) {
    const struct notes_answer answer = {g_strdup(place->str), g_strstrip(g_strdup(body->str))};
    g_array_append_val(answers, answer);
    if (!*answer.place && !*answer.text)
        g_array_set_size(answers, answers->len - 1);
    g_string_truncate(place, 0);
    g_string_truncate(body, 0);
}

GArray *notes_answers(const char *text) {
    GArray *answers = g_array_new(false, false, sizeof(struct notes_answer));
    g_array_set_clear_func(answers, clear_answer);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) place = g_string_new(""), body = g_string_new("");
    const char *section = "Answers";
    for (char **line = lines; *line; line++) {
        const char *rest = g_strchomp(*line);
        if (line == lines && g_str_has_prefix(rest, "# "))
            continue;
        if (*rest == '#' && is_heading(rest)) {
            end_answer(answers, place, body);
            const bool is_section = g_str_has_prefix(rest, "## ");
            rest += strspn(rest, "# ");
            if (is_section) {
                section = rest;
                continue;
            }
            const int digits = (int)strspn(rest, "0123456789");
            g_string_printf(place, "%.100s %.*s", section, digits, rest);
            rest += digits + strspn(rest + digits, ".:)");
        }
        g_string_append_printf(body, "%s\n", rest);
    }
    end_answer(answers, place, body);
    return answers;
}
