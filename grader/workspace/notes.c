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

static GStrv stripped_lines(const char *text) {
    GStrv lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return lines;
}

// A numbered heading. It points into the lines.
struct place {
    const char *section;
    guint64 number;
    bool is_blank;
};

static GArray *places_in(char *const *lines) {
    GArray *places = g_array_new(false, false, sizeof(struct place));
    const char *section = "Answers";
    for (char *const *line = lines; *line; line++) {
        const char *title = *line + strspn(*line, "# ");
        if (g_str_has_prefix(*line, "## ")) {
            section = title;
        } else if (is_heading(*line)) {
            const struct place place = {section, g_ascii_strtoull(title, NULL, 10),
                                        is_blank_answer(line)};
            g_array_append_val(places, place);
        }
    }
    return places;
}

// `named` is the section that the list has named last.
static void list_place(GString *list, const char **named, const struct place *place) {
    if (*named == place->section)
        g_string_append(list, ", ");
    else
        g_string_append_printf(list, "%s%s ", list->len ? "; " : "", place->section);
    g_string_append_printf(list, "%" G_GUINT64_FORMAT, place->number);
    *named = place->section;
}

char *notes_blanks(const char *text) {
    g_auto(GStrv) lines = stripped_lines(text);
    g_autoptr(GArray) places = places_in(lines);
    GString *blanks = g_string_new("");
    const char *named = NULL;
    for (guint i = 0; i < places->len; i++)
        if (g_array_index(places, struct place, i).is_blank)
            list_place(blanks, &named, &g_array_index(places, struct place, i));
    return g_string_free(blanks, false);
}

// A section's title may have been retyped in another case, or added to.
static bool has_place(const GArray *places, const struct place *wanted) {
    for (guint i = 0; i < places->len; i++) {
        const struct place *place = &g_array_index(places, struct place, i);
        if (place->number == wanted->number &&
            g_ascii_strncasecmp(place->section, wanted->section, strlen(wanted->section)) == 0)
            return true;
    }
    return false;
}

char *notes_missing(const char *text, const char *sheet) {
    g_auto(GStrv) lines = stripped_lines(text), sheet_lines = stripped_lines(sheet);
    g_autoptr(GArray) places = places_in(lines), wanted = places_in(sheet_lines);
    GString *missing = g_string_new("");
    const char *named = NULL;
    for (guint i = 0; i < wanted->len; i++)
        if (!has_place(places, &g_array_index(wanted, struct place, i)))
            list_place(missing, &named, &g_array_index(wanted, struct place, i));
    return g_string_free(missing, false);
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
