// Builds one student's feedback, as text and as JSON.
#include "grader/class/class_report.h"

#include "grader/grading/report/grade_report.h"
#include "grader/output/terminal.h"

static void print_sentences(FILE *out, const GPtrArray *sentences) {
    for (guint i = 0; i < sentences->len; i++) {
        fputs("  ", out);
        print_wrapped(out, 2, "%s", (const char *)sentences->pdata[i]);
    }
}

static void print_lab(FILE *out, const struct mark *mark, const struct lab *lab, size_t first_task,
                      struct points points) {
    const struct task_result *results = mark->results + first_task;
    fprintf(out, "\n%s: %s\n", lab->name, lab->title);
    for (size_t t = 0; t < lab->task_count; t++) {
        if (results[t].source_sha256[0] || results[t].findings.count > 0)
            print_task(out, &results[t], &mark->conditions);
        else
            fprintf(out, "\n  %s is not graded yet.\n", lab->tasks[t].name);
        const struct delivery *delivery = mark->files[first_task + t].delivery;
        if (delivery && results[t].source_sha256[0])
            print_styled(out, STYLE_PLAIN, "\n    Your file: %s\n    Its SHA-256: %s\n",
                         delivery->from, results[t].source_sha256);
    }
    fputs("\n  ", out);
    print_total(out, points);
}

GString *feedback_of(const struct class *class, const struct mark *mark) {
    g_autofree char *text = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&text, &size_bytes);
    const struct student *student = mark->student;
    print_styled(out, STYLE_PLAIN, "%s%s%s: ", student->name, *student->name ? ", " : "",
                 student->id);
    print_total(out, mark->total);
    if (*class->deadlines)
        print_styled(out, STYLE_PLAIN, "  Due: %s.\n", class->deadlines);
    print_sentences(out, mark->reckoning);
    print_sentences(out, mark->remarks);
    print_sentences(out, mark->troubles);
    size_t first_task = 0;
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        print_lab(out, mark, lab, first_task, mark->labs[i]);
        first_task += lab->task_count;
    }
    if (mark->conditions.toolkit[0]) {
        fputc('\n', out);
        print_conditions(out, &mark->conditions);
    }
    fclose(out);
    return g_string_new(text);
}

// Returns the mark in the JSON format of `peaklab grade`, with the student's own name for each
// file.
json_t *json_of_mark(const struct class *class, const struct mark *mark) {
    const struct student *student = mark->student;
    json_t *whole = json_of_grades(mark->results, class->tasks->len, &mark->conditions);
    const struct counted_file *file = mark->files;
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        json_t *of_lab = json_array_get(json_object_get(whole, "labs"), i);
        json_object_update_new(of_lab, json_of_points(mark->labs[i]));
        for (size_t t = 0; t < lab->task_count; t++) {
            const struct delivery *delivery = file++->delivery;
            json_object_update_new(
                json_array_get(json_object_get(of_lab, "tasks"), t),
                json_pack("{so so}", "file", json_of_text(delivery ? delivery->from : NULL),
                          "stored", json_of_text(delivery ? delivery->stored : NULL)));
        }
    }
    json_object_update_new(whole, json_of_points(mark->total));
    json_object_update_new(
        whole, json_pack("{ss so ss so so so so so so}", "id", student->id, "name",
                         json_of_text(student->name), "status", mark_status_name(mark->status),
                         "days_late", json_of_number(mark->days_late), "late_penalty",
                         json_of_number(mark->late_penalty), "added", json_of_number(mark->added),
                         "reckoning", json_of_texts(mark->reckoning), "remarks",
                         json_of_texts(mark->remarks), "troubles", json_of_texts(mark->troubles)));
    json_object_set_new(whole, "due", json_of_text(class->deadlines));
    return whole;
}
