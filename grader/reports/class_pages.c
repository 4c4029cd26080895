// The class's summary and its written answers, as HTML pages that need nothing else. All text goes
// in through `add`, which escapes it.
#include "grader/reports/class_report.h"

#include "common/text.h"
#include "grader/workspace/notes.h"
#include "grader/workspace/workspace.h"

enum { LONGEST_ANSWER_BYTES = 8 << 10, SHOWN_FINDINGS = 12 };

static const char style[] =
    ":root{color-scheme:light dark}"
    "body{font:16px/1.45 system-ui,sans-serif;max-width:56rem;margin:2rem auto;padding:0 1rem}"
    "h2{margin-top:2.2rem;border-bottom:1px solid #8886}h3{margin:1.2rem 0 .3rem;font-size:1rem}"
    "table{border-collapse:collapse;width:100%}td,th{padding:.15rem .7rem .15rem 0;text-align:left;"
    "vertical-align:top}td{overflow-wrap:anywhere}th{white-space:nowrap;font-weight:500;width:1%}"
    ".n{text-align:right;white-space:nowrap;width:1%;font-variant-numeric:tabular-nums}"
    ".bar{background:#0072b2;height:1em;margin-top:.25em}"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;margin:0;padding-left:.8rem;"
    "border-left:3px solid #8886}";

G_GNUC_PRINTF(2, 3) static void add(GString *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, markup);
}

static GString *page_new(const char *title) {
    GString *page = g_string_new("");
    g_string_printf(page,
                    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
                    "<meta name=viewport content=\"width=device-width\">\n"
                    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                    "style-src 'unsafe-inline'\">\n<style>%s</style>\n",
                    style);
    add(page, "<title>%s</title>\n<h1>%s</h1>\n", title, title);
    return page;
}

static void add_student(GString *page, const struct student *student) {
    g_autofree char *name = student_file_name(student, ".txt");
    g_autofree char *link = g_uri_escape_string(name, NULL, false);
    add(page, "<a href=\"feedback/%s\">%s</a> %s", link, student->id, student->name);
}

static void add_bar(GString *page, const char *label, guint count, guint most) {
    add(page, "<tr><th>%s<td class=n>%u<td><div class=bar style=\"width:%u%%\"></div>\n", label,
        count, 100 * count / MAX(most, 1));
}

static void add_histogram(GString *page, const struct distribution *distribution) {
    guint most = 0;
    for (int i = 0; i < SUMMARY_BINS; i++)
        most = MAX(most, distribution->bins[i]);
    add(page, "<table>\n");
    for (int i = SUMMARY_BINS; i-- > 0;) {
        const double step = distribution->whole / 10;
        g_autofree char *label =
            i == SUMMARY_BINS - 1 ? g_strdup_printf("%.4g or more", distribution->whole)
                                  : g_strdup_printf("%.4g to under %.4g", i * step, (i + 1) * step);
        add_bar(page, label, distribution->bins[i], most);
    }
    add(page, "</table>\n");
}

// `unit` is NULL for points. Equals share a place.
static void add_leaders(GString *page, const struct distribution *distribution, const char *unit) {
    const struct placing *placings = (const struct placing *)distribution->placings->data;
    add(page, "<h3>Leaderboard</h3>\n<table>\n");
    for (guint i = 0, place = 0; i < MIN(distribution->placings->len, LEADER_COUNT); i++) {
        place = i > 0 && placings[i].value == placings[i - 1].value ? place : i + 1;
        add(page, "<tr><td class=n>%u<td>", place);
        add_student(page, placings[i].student);
        if (unit)
            add(page, "<td class=n>%s %s<td class=n>%.3f\n", text_count(placings[i].rate).text,
                unit, placings[i].value);
        else
            add(page, "<td class=n>%.4g\n", placings[i].value);
    }
    add(page, "</table>\n");
}

static void add_task(GString *page, const struct summary *summary,
                     const struct task_summary *task) {
    add(page, "<h2>%s: %s</h2>\n<p>%u of %u are correct.", task->task->lab->name, task->task->name,
        task->right, summary->class->roster->students->len);
    if (task->speeds.placings->len == 0) {
        add(page, "%s\n", task->task->rubric.fast_points > 0 ? " None has been timed." : "");
        return;
    }
    add(page, " Their speed on the %s, as a share of the reference's, has the median %.3f.\n",
        summary->class->card, task->speeds.median);
    add_histogram(page, &task->speeds);
    add_leaders(page, &task->speeds, speed_unit_name(task->task->rubric.unit));
}

static void add_notices(GString *page, const struct summary *summary) {
    add(page, "<h2>To look over</h2>\n%s", summary->notices->len ? "" : "Nothing.\n");
    add(page, "<table>\n");
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < summary->notices->len; i++) {
            const struct notice *notice = &g_array_index(summary->notices, struct notice, i);
            if ((strcmp(notice->effect, "remark") == 0) != pass)
                continue;
            add(page, "<tr><th>%s<td>", notice->effect);
            if (notice->student)
                add_student(page, notice->student);
            add(page, "%s%s\n", notice->student ? ": " : "", notice->cause);
        }
    add(page, "</table>\n");
}

GString *summary_page(const struct summary *summary) {
    GString *page = page_new("Class summary");
    const guint *statuses = summary->statuses;
    add(page, "<p>Marks: %u final, %u pending, %u ungraded, %u held.\n<p>Written answers:",
        statuses[MARK_FINAL], statuses[MARK_PENDING], statuses[MARK_UNGRADED], statuses[MARK_HELD]);
    for (guint i = 0; i < summary->class->course->labs->len; i++) {
        const struct lab *lab = summary->class->course->labs->pdata[i];
        add(page, " <a href=\"answers/%s.html\">%s</a>", lab->name, lab->name);
    }
    if (summary->scores.placings->len > 0) {
        add(page, "\n<h2>Points</h2>\n<p>The median is %.4g of %.4g%s.\n", summary->scores.median,
            summary->scores.whole,
            statuses[MARK_PENDING] ? ", without the points that are pending" : "");
        add_histogram(page, &summary->scores);
        add_leaders(page, &summary->scores, NULL);
    }
    for (size_t t = 0; t < summary->task_count; t++)
        add_task(page, summary, &summary->tasks[t]);
    add(page, "<h2>The commonest findings</h2>\n<p>How many students got each.\n<table>\n");
    for (int i = 0; i < SHOWN_FINDINGS && summary->findings[summary->commonest[i]]; i++)
        add_bar(page, finding_name(summary->commonest[i]), summary->findings[summary->commonest[i]],
                summary->findings[summary->commonest[0]]);
    add(page, "</table>\n");
    add_notices(page, summary);
    return page;
}

// The page of each question grows as students are read. What fits none goes in the last.
struct question_pages {
    GArray *questions; // the struct notes_answer of the sheet that students were given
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
                        const struct student *student, const struct delivery *delivery) {
    g_autofree char *path = class_path(class, "%s", delivery->stored);
    g_autofree char *notes = text_read(path, NULL);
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
        add(pages->bodies[question_of(pages, answer)],
            "<h3><a href=\"../%s\">%s</a> %s</h3>\n<pre>%s%s</pre>\n", delivery->stored,
            student->id, student->name, shown,
            !room_bytes || strlen(answer->text) >= sizeof shown ? "\n[The link has the rest.]"
                                                                : "");
        has_written = true;
    }
    return has_written;
}

GString *answers_page(const struct class *class, const struct lab *lab) {
    g_autofree char *path = g_build_filename(lab->folder, NOTES_FILE, NULL);
    g_autofree char *sheet = text_read(path, NULL);
    g_autoptr(GArray) questions = notes_answers(sheet ? sheet : "");
    g_autofree GString **bodies = g_new(GString *, questions->len + 1);
    for (guint i = 0; i <= questions->len; i++)
        bodies[i] = g_string_new("");
    g_autoptr(GString) silent = g_string_new("");
    for (guint i = 0; i < class->roster->students->len; i++) {
        const struct student *student = class->roster->students->pdata[i];
        const struct delivery *notes = student_delivery(student, lab->name, NOTES_FILE);
        if (!notes || !*notes->stored ||
            !add_answers(&(struct question_pages){questions, bodies}, class, student, notes))
            g_string_append_printf(silent, "%s%s", silent->len ? ", " : "", student->id);
    }
    g_autofree char *title = g_strconcat("Written answers to ", lab->name, NULL);
    GString *page = page_new(title);
    if (silent->len > 0)
        add(page, "<p>There are none from %s.\n", silent->str);
    for (guint i = 0; i <= questions->len; i++) {
        const char *place =
            i < questions->len ? g_array_index(questions, struct notes_answer, i).place : "";
        if (bodies[i]->len > 0)
            add(page, "<h2>%s</h2>\n", *place ? place : "Under no question");
        g_string_append(page, bodies[i]->str);
        g_string_free(bodies[i], true);
    }
    return page;
}
