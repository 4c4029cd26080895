// Interprets the titles and cells of a Moodle grading worksheet, which is in the user's language.
#include "grader/class/gradebook.h"

#include "common/text.h"
#include "grader/grading/course/dates.h"

// A spreadsheet's cell holds 32,767 characters, and escaping makes the text longer.
enum { LONGEST_FEEDBACK_BYTES = 16 << 10 };

// Patterns for Moodle 4.5's wording in English, Catalan, German, Spanish, French, Italian, Dutch,
// Portuguese, Russian, Chinese and Japanese. grading/course/dates.c has the units of time.
static const char status_title[] = "^(Status|Estat|Estado|Statut|Stato|Статус|状态|ステータス)$";
static const char group_title[] = "^(Group|Grup|Gruppe|Grupo|Groupe|Gruppo|Groep|Группа|小组|"
                                  "グループ)$";
static const char modified_title[] =
    "[(（](submission|tramesa|Abgabe|entrega|travail remis|consegna|inzending|submissão|envio|"
    "ответ|作业|提出)[)）]$";
static const char comments_title[] =
    "^(Feedback (comments|als Kommentar|par commentaires|tekstvak)|Coment[aá]ri(o?s) de .*|"
    "Commenti|Отзыв в виде комментария|反馈意见|フィードバックコメント)$";
// The statuses that mean nothing was submitted. "Overdue" includes a duration, but that is the time
// until the export, not the lateness of an upload.
static const char nothing_submitted[] =
    "^(No submission|No s'ha tramès|Keine Abgabe|Sin entrega|No entregado|Pas de travail|Non remis|"
    "Nessuna consegna|Geen in|Não submetido|Nenhum|Нет ответа|Ответ не|没有作业|提出なし)|"
    "overdue by|ha vençut|überschritten|está retrasada|devoir est en retard|in ritardo da|"
    "te laat ingestuurd|Trabalho está|просрочено|过期时间|超過しています";

static bool matches(const char *pattern, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_regex_match_simple(pattern, valid, G_REGEX_CASELESS, 0);
}

static int find_title(const struct sheet *sheet, guint header, const char *pattern) {
    for (int column = 0; column < sheet_width(sheet, header); column++)
        if (matches(pattern, sheet_text(sheet, header, column)))
            return column;
    return -1;
}

struct moodle_columns moodle_find_columns(const struct sheet *sheet, guint header) {
    return (struct moodle_columns){
        find_title(sheet, header, status_title), find_title(sheet, header, group_title),
        find_title(sheet, header, modified_title), find_title(sheet, header, comments_title)};
}

// Parses a Status cell, whose parts are separated by " - ". Only the part about an extension has a
// time of day or a year, and only the part about lateness has other numbers.
static struct arrival arrival_of_status(const char *status) {
    if (!*status)
        return (struct arrival){.kind = ARRIVAL_UNSTATED};
    if (matches(nothing_submitted, status))
        return (struct arrival){.kind = ARRIVAL_OUT_OF_DATE};
    struct arrival arrival = {.kind = ARRIVED_ON_TIME};
    g_auto(GStrv) parts = g_strsplit(status, " - ", -1);
    for (char **part = parts; *part; part++) {
        gint64 late_s = 0;
        if (matches("\\d:\\d\\d|\\d{4}", *part))
            arrival.kind = ARRIVED_IN_EXTENSION;
        else if (duration_from_text(&late_s, *part))
            return (struct arrival){ARRIVED_LATE_BY, .seconds = late_s};
        else if (matches("\\d", *part))
            return (struct arrival){.kind = ARRIVED_LATE};
    }
    return arrival;
}

struct arrival moodle_arrival(const char *status, const char *modified) {
    struct arrival arrival = arrival_of_status(status);
    if (matches("\\d", modified))
        text_copy(arrival.clock, sizeof arrival.clock, modified);
    return arrival;
}

// Builds the comment as HTML, which Moodle expects. Moodle's next export may drop the tags, so
// earlier feedback is recognized with or without them.
char *moodle_comment(const char *before, const char *feedback) {
    static const char heading[] = "Feedback from peaklab";
    g_auto(GStrv) parts = g_regex_split_simple("(<pre>)?Feedback from peaklab", before,
                                               G_REGEX_RAW | G_REGEX_CASELESS, 0);
    g_autofree char *cut = g_malloc(LONGEST_FEEDBACK_BYTES);
    text_copy(cut, LONGEST_FEEDBACK_BYTES, feedback);
    GString *html = g_string_new(parts[0]);
    g_string_append_printf(html, "<pre>%s<br>", heading);
    // HTML entities keep the cell on one line and in ASCII, whatever the worksheet's encoding.
    for (const char *at = cut; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        const bool starts_cell = html->str[html->len - 1] == ';' && strchr(" =+-@", *at);
        if (letter == '\n')
            g_string_append(html, "<br>");
        else if (letter > '~' || strchr("<>&\";\t", *at) || starts_cell)
            g_string_append_printf(html, "&#%u;", letter);
        else
            g_string_append_c(html, *at);
    }
    return g_string_free(g_string_append(html, "</pre>"), false);
}
