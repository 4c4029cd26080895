// Builds the HTML page of a class's written answers to one lab, grouped by question.
#include "grader/class/class_report.h"

#include "common/text.h"
#include "grader/output/html.h"
#include "grader/workspace/notes.h"

enum { LONGEST_ANSWER_BYTES = 8 << 10 };

// The HTML for each question, which grows as students are read. One extra body at the end collects
// the answers that match no question.
struct question_pages {
    GArray *questions; // of struct notes_answer, from the notes file that students were given
    GString **bodies;
};

static guint question_of(const struct question_pages *pages, const struct notes_answer *answer) {
    guint index = 0;
    while (index < pages->questions->len &&
           g_ascii_strcasecmp(g_array_index(pages->questions, struct notes_answer, index).place,
                              answer->place) != 0)
        index++;
    return index;
}

static bool add_answers(const struct question_pages *pages, const struct class *class,
                        const struct student *student, const struct delivery *delivery,
                        const char *label) {
    g_autofree char *notes = text_read(class_path(class, delivery->stored), NULL);
    g_autoptr(GArray) answers = notes_answers(notes ? notes : "");
    size_t room_bytes = LONGEST_ANSWER_BYTES * (pages->questions->len + 1);
    bool has_written = false;
    for (guint i = 0; i < answers->len && room_bytes > 0; i++) {
        const struct notes_answer *answer = &g_array_index(answers, struct notes_answer, i);
        char shown[LONGEST_ANSWER_BYTES];
        text_copy(shown, sizeof shown, answer->text);
        if (!*shown)
            continue;
        room_bytes -= MIN(room_bytes, MAX(strlen(shown), sizeof shown / 4));
        html(pages->bodies[question_of(pages, answer)],
             "<h3><a href=\"../%s\">%s</a> %s%s</h3>\n<pre>%s%s</pre>\n", delivery->stored,
             student->id, student->name, label, shown,
             !room_bytes || strlen(answer->text) >= sizeof shown ? "\n[The link has the rest.]"
                                                                 : "");
        has_written = true;
    }
    return has_written;
}

// Returns a label that names the upload, if it is late or the student has several; otherwise "".
static const char *label_upload(const struct class *class, const struct student *student,
                                const struct lab *lab, const struct upload *upload) {
    const struct lateness lateness = lateness_of(class, student, lab, upload);
    if (lateness.days > 0)
        return text_keep_format(" (upload %d, days late: %s%g)", upload->number,
                                lateness.certainty == LATENESS_KNOWN ? "" : "at least ",
                                lateness.days);
    return student->uploads->len > 1 ? text_keep_format(" (upload %d)", upload->number) : "";
}

static void add_document(GString *list, const struct student *student,
                         const struct delivery *document, const char *label) {
    html(list, "<li>%s %s%s: ", student->id, student->name, label);
    if (*document->stored)
        html(list, "<a href=\"../%s\">%s</a>\n", document->stored, document->from);
    else
        html(list, "%s, which could not be stored; it is in the download\n", document->from);
}

// Adds each different version of the student's notes to the questions, and their other documents to
// the list. Returns whether there was anything.
static bool add_student(const struct question_pages *pages, GString *documents,
                        const struct class *class, const struct student *student,
                        const struct lab *lab) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_any = false;
    for (guint u = 0; u < student->uploads->len; u++) {
        const struct upload *upload = student->uploads->pdata[u];
        const char *label = label_upload(class, student, lab, upload);
        for (guint i = 0; i < upload->deliveries->len; i++) {
            const struct delivery *one = upload->deliveries->pdata[i];
            if ((*one->lab && strcmp(one->lab, lab->name) != 0) ||
                (*one->stored && !g_hash_table_add(seen, (void *)one->stored)))
                continue;
            if (!*one->file) {
                add_document(documents, student, one, label);
                has_any = true;
            } else if (strcmp(one->file, NOTES_FILE) == 0 && *one->stored) {
                has_any |= add_answers(pages, class, student, one, label);
            }
        }
    }
    return has_any;
}

GString *answers_page(const struct class *class, const struct lab *lab) {
    g_autofree char *path = g_build_filename(lab->folder, NOTES_FILE, NULL);
    g_autofree char *sheet = text_read(path, NULL);
    g_autoptr(GArray) questions = notes_answers(sheet ? sheet : "");
    g_autofree GString **bodies = g_new(GString *, questions->len + 1);
    for (guint i = 0; i <= questions->len; i++)
        bodies[i] = g_string_new("");
    g_autoptr(GString) silent = g_string_new(""), documents = g_string_new("");
    for (guint i = 0; i < class->students->len; i++) {
        const struct student *student = class->students->pdata[i];
        if (!add_student(&(struct question_pages){questions, bodies}, documents, class, student,
                         lab))
            g_string_append_printf(silent, "%s%s", silent->len ? ", " : "", student->id);
    }
    GString *page = class_page_new(text_keep_format("Written answers to %s", lab->name));
    if (*class->deadlines)
        html(page, "<p>Due: %s.\n", class->deadlines);
    if (silent->len > 0)
        html(page, "<p>There are none from %s.\n", silent->str);
    if (documents->len > 0)
        g_string_append_printf(page, "<h2>Other files that may hold answers</h2>\n<ul>\n%s</ul>\n",
                               documents->str);
    for (guint i = 0; i <= questions->len; i++) {
        const char *place =
            i < questions->len ? g_array_index(questions, struct notes_answer, i).place : "";
        if (bodies[i]->len > 0)
            html(page, "<h2>%s</h2>\n", *place ? place : "Under no question");
        g_string_append(page, bodies[i]->str);
        g_string_free(bodies[i], true);
    }
    return page;
}
