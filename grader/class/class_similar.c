// Builds similar.csv, and the page that shows similar files side by side.
#include "grader/class/class_report.h"

#include "common/text.h"
#include "grader/output/csv.h"
#include "grader/output/html.h"

enum { SHOWN_SOURCE_BYTES = 24 << 10 };

static const char reference_id[] = "(reference)";

static const struct author *author_at(const struct same_code *code, guint index) {
    return &g_array_index(code->authors, struct author, index);
}

static void add_row(GString *csv, const struct resemblance *found, const char *id_a,
                    const char *id_b) {
    csv_add_text(csv, id_a);
    csv_add_text(csv, id_b);
    csv_add_text(csv, found->a->task->lab->name);
    csv_add_number(csv, found->score);
    csv_add_text(csv, found->a->task->name);
    csv_add_number(csv, MAX(found->a->authors->len, found->b->authors->len));
    g_string_append_c(csv, '\n');
}

GString *similar_csv(const struct similarity *similarity) {
    GString *csv = g_string_new("id_a,id_b,lab,score,task,students_with_same_code\n");
    for (guint r = 0; r < similarity->resemblances->len; r++) {
        const struct resemblance *found =
            &g_array_index(similarity->resemblances, struct resemblance, r);
        const bool is_same = found->a == found->b;
        for (guint i = 0; i < found->a->authors->len; i++) {
            const struct student *first = author_at(found->a, i)->student;
            if (is_same && found->a->is_reference)
                add_row(csv, found, first->id, reference_id);
            for (guint j = is_same ? i + 1 : 0; j < found->b->authors->len; j++)
                if (!students_are_partners(first, author_at(found->b, j)->student))
                    add_row(csv, found, first->id, author_at(found->b, j)->student->id);
        }
    }
    return csv;
}

static void add_source(GString *page, const char *path) {
    g_autofree char *text = text_read(path, NULL), *shown = g_malloc(SHOWN_SOURCE_BYTES);
    text_copy(shown, SHOWN_SOURCE_BYTES, text ? text : "");
    html(page, "</h3><pre>%s%s</pre></div>\n", shown,
         text && strlen(text) >= SHOWN_SOURCE_BYTES ? "\n[The rest is not shown.]" : "");
}

static void add_author(GString *page, const struct class *class, const struct author *author,
                       guint other_count) {
    html(page, "<div><h3><a href=\"%s\">%s</a> %s", author->stored, author->student->id,
         author->student->name);
    if (other_count > 0)
        html(page, ", and %u more with this code", other_count);
    add_source(page, class_path(class, author->stored));
}

static void add_same_code(GString *page, const struct class *class, const struct same_code *code) {
    const guint count = code->authors->len;
    html(page, "%u of %u students have this code%s</summary>\n<div class=sides>\n", count,
         class->students->len, code->is_reference ? ", which is the reference's" : "");
    if (code->is_reference) {
        g_autofree char *path =
            g_build_filename(code->task->lab->solution_folder, code->task->file, NULL);
        html(page, "<div><h3>The reference");
        add_source(page, path);
    }
    for (guint i = 0; i < count; i++)
        add_author(page, class, author_at(code, i), 0);
}

static void add_near_copy(GString *page, const struct class *class,
                          const struct resemblance *found) {
    const struct author *a = author_at(found->a, 0), *b = author_at(found->b, 0);
    html(page, "%s and %s share %.0f%% of their code</summary>\n<div class=sides>\n",
         a->student->id, b->student->id, 100 * found->score);
    add_author(page, class, a, found->a->authors->len - 1);
    add_author(page, class, b, found->b->authors->len - 1);
}

GString *similar_page(const struct summary *summary) {
    const struct similarity *similarity = &summary->similarity;
    GString *page = class_page_new("Similar files");
    g_string_append(page, "<style>body{max-width:none}summary{cursor:pointer;margin-top:1.2rem;"
                          "font-weight:600}.sides{display:flex;gap:1.5rem;overflow-x:auto}"
                          ".sides>div{flex:0 0 calc(50% - .75rem);min-width:20rem}"
                          "pre{font-size:.8rem;max-height:75vh;overflow-y:auto}</style>\n");
    html(page, "<p>No mark depends on this page, and it is no evidence by itself. Honest answers "
               "to a short task often compile to the same code, and the more students share one, "
               "the less it says. Where there are more than two files, scroll sideways.\n");
    if (similarity->tool_trouble)
        html(page, "<p>%s\n", similarity->tool_trouble);
    if (similarity->resemblances->len == 0)
        html(page, "<p>No files are alike.\n");
    for (guint i = 0; i < similarity->resemblances->len; i++) {
        const struct resemblance *found =
            &g_array_index(similarity->resemblances, struct resemblance, i);
        html(page, "<details%s><summary>%s, %s: ", i < 3 ? " open" : "", found->a->task->lab->name,
             found->a->task->name);
        if (found->a == found->b)
            add_same_code(page, summary->class, found->a);
        else
            add_near_copy(page, summary->class, found);
        html(page, "</div></details>\n");
    }
    return page;
}
