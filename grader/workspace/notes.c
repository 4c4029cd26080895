#include "grader/workspace/notes.h"

#include <stdbool.h>

#include "common/text.h"

enum { MOST_SKIPPED = 3 };

static const char predictions[] = "Predictions", questions[] = "Questions";

// A numbered heading with what is written under it, or text under no number.
struct place {
    const char *section; // may point into notes.lines; NULL for text under no number
    guint64 number;
    GString *text;
};

struct notes {
    GStrv lines;
    GArray *places;
};

static bool line_matches(const char *pattern, const char *line) {
    return strchr(line, '#') && text_matches(pattern, line);
}

// The parser's position. It is needed to tell the sheet's headings from the headings that students
// write inside an answer.
struct position {
    const char *section; // NULL before the first section
    guint64 number;      // of the last numbered heading in this section
    bool had_predictions, had_questions;
};

static const char *after_hashes(const char *line) {
    return line + strspn(line, "# \t");
}

// Returns whether the line is an answer's numbered heading. If words follow the number, the number
// must come soon after `last_number`, so that "### 256 threads" does not count.
static bool starts_place(const char *line, guint64 last_number) {
    if (!line_matches("^\\s*### *\\d", line))
        return false;
    const guint64 number = g_ascii_strtoull(after_hashes(line), NULL, 10);
    return line_matches("# *\\d+[.:)]?\\s*$", line) ||
           (number > last_number && number - last_number <= MOST_SKIPPED + 1);
}

static bool starts_again(const char *line, guint64 last_number) {
    return starts_place(line, last_number) &&
           g_ascii_strtoull(after_hashes(line), NULL, 10) <= last_number;
}

// Returns the title of the section that starts at this line, or NULL. Accepts the kit's titles in
// other forms too, since a student may have retyped them.
static const char *section_at(char *const *line, const struct position *at) {
    if (!at->had_predictions && line_matches("(?i)^\\s*#+ *predictions", *line))
        return predictions;
    if (!at->had_questions && line_matches("(?i)^\\s*#+ *(questions|answers\\W*$)", *line))
        return questions;
    if (!line_matches("^\\s*## ", *line))
        return NULL;
    char *const *next = line + 1;
    while (*next && !line_matches("^\\s*## ", *next) && !starts_place(*next, at->number))
        next++;
    const bool is_own = !*next || (at->section ? !starts_again(*next, at->number)
                                               : !starts_place(*next, at->number));
    return is_own ? NULL : after_hashes(*line);
}

static void enter(struct position *at, const char *section) {
    *at = (struct position){section, 0, at->had_predictions || section == predictions,
                            at->had_questions || section == questions};
}

static void clear_place(void *place) {
    g_string_free(((struct place *)place)->text, true);
}

static GString *add_place(GArray *places, const char *section, guint64 number) {
    const struct place place = {section, number, g_string_new("")};
    g_array_append_val(places, place);
    return place.text;
}

static struct notes notes_read(const char *text) {
    const struct notes notes = {g_regex_split_simple("\\r\\n?|\\n", text, G_REGEX_RAW, 0),
                                g_array_new(false, false, sizeof(struct place))};
    g_array_set_clear_func(notes.places, clear_place);
    GString *body = add_place(notes.places, NULL, 0);
    struct position at = {0};
    for (char **line = notes.lines; *line; line++) {
        char *rest = g_strchomp(*line);
        const char *section = section_at(line, &at);
        if (section) {
            enter(&at, section);
            body = add_place(notes.places, NULL, 0);
        }
        if (section || (line == notes.lines && g_str_has_prefix(rest, "# ")))
            continue;
        if (at.section == predictions && !at.had_questions && starts_again(rest, at.number))
            enter(&at, questions);           // the "Questions" title has been deleted
        if (starts_place(rest, at.number)) { // an answer may follow on the heading's own line
            at.number = g_ascii_strtoull(after_hashes(rest), &rest, 10);
            body = add_place(notes.places, at.section ? at.section : "Answers", at.number);
            rest += strspn(rest, ".:)");
        }
        if (body->len > 0 || *rest)
            g_string_append_printf(body, "%s\n", rest);
    }
    return notes;
}

static void notes_clear(struct notes *notes) {
    g_strfreev(notes->lines);
    g_array_unref(notes->places);
}

static const struct place *place_at(const struct notes *notes, guint index) {
    return &g_array_index(notes->places, struct place, index);
}

// Appends a place to a list such as "Questions 1, 3". `named` is the last section in the list.
static void list_place(GString *list, const char **named, const struct place *place) {
    if (*named == place->section)
        g_string_append(list, ", ");
    else
        text_add_item(list, "; ", "%s ", place->section);
    g_string_append_printf(list, "%" G_GUINT64_FORMAT, place->number);
    *named = place->section;
}

char *notes_blanks(const char *text) {
    struct notes notes = notes_read(text);
    GString *blanks = g_string_new("");
    const char *named = NULL;
    for (guint i = 0; i < notes.places->len; i++)
        if (place_at(&notes, i)->section && place_at(&notes, i)->text->len == 0)
            list_place(blanks, &named, place_at(&notes, i));
    notes_clear(&notes);
    return g_string_free(blanks, false);
}

static bool has_place(const struct notes *notes, const struct place *wanted) {
    for (guint i = 0; i < notes->places->len; i++) {
        const struct place *place = place_at(notes, i);
        if (place->section && place->number == wanted->number &&
            g_ascii_strcasecmp(place->section, wanted->section) == 0)
            return true;
    }
    return false;
}

char *notes_missing(const char *text, const char *sheet) {
    struct notes notes = notes_read(text), wanted = notes_read(sheet);
    GString *missing = g_string_new("");
    const char *named = NULL;
    for (guint i = 0; i < wanted.places->len; i++)
        if (place_at(&wanted, i)->section && !has_place(&notes, place_at(&wanted, i)))
            list_place(missing, &named, place_at(&wanted, i));
    notes_clear(&notes);
    notes_clear(&wanted);
    return g_string_free(missing, false);
}

static void clear_answer(void *element) {
    struct notes_answer *answer = element;
    g_free(answer->place);
    g_free(answer->text);
}

GArray *notes_answers(const char *text) {
    GArray *answers = g_array_new(false, false, sizeof(struct notes_answer));
    g_array_set_clear_func(answers, clear_answer);
    struct notes notes = notes_read(text);
    for (guint i = 0; i < notes.places->len; i++) {
        const struct place *place = place_at(&notes, i);
        if (!place->section && place->text->len == 0)
            continue;
        const struct notes_answer answer = {
            place->section
                ? g_strdup_printf("%.100s %" G_GUINT64_FORMAT, place->section, place->number)
                : g_strdup(""),
            g_strstrip(g_strdup(place->text->str))};
        g_array_append_val(answers, answer);
    }
    notes_clear(&notes);
    return answers;
}
