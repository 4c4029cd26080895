#include "grader/class/changes.h"

#include <math.h>

#include "grader/class/last_marks.h"
#include "grader/class/rules.h"
#include "grader/class/sentences.h"
#include "grader/output/json.h"

static const double least_change = 0.005;

static void clear_change(void *element) {
    struct change *change = element;
    g_free(change->id);
    g_free(change->name);
    g_free(change->status_before);
    g_free(change->status);
    g_free(change->cause);
}

GArray *changes_new(void) {
    GArray *changes = g_array_new(false, false, sizeof(struct change));
    g_array_set_clear_func(changes, clear_change);
    return changes;
}

static double shown_points(const json_t *entry) {
    const bool has_points =
        g_strv_contains((const char *[]){"final", "pending", NULL}, field_text(entry, "status"));
    return has_points ? field_number(entry, "points") : NAN;
}

// Returns whether the course file now gives other points for the lab of this "LAB/TASK".
static bool has_new_terms(const struct class *class, const char *task) {
    for (guint i = 0; i < class->course->labs->len; i++) {
        const struct lab *lab = class->course->labs->pdata[i];
        const json_t *last = last_marks_of_lab(class->last_marks, lab);
        if (!last || !g_str_has_prefix(task, lab->name) || task[strlen(lab->name)] != '/')
            continue;
        g_autofree char *terms = rules_of_course(class->course, lab);
        return strcmp(terms, field_text(last, "terms")) != 0;
    }
    return false;
}

static void explain_task(GPtrArray *causes, const struct class *class, const char *task,
                         const json_t *before, const json_t *now) {
    const double from = field_number(before, "points"), to = field_number(now, "points");
    if (!before || !now)
        sentences_add(causes, "%s is %s part of the assignment.", task, now ? "now" : "no longer");
    else if (fabs(to - from) < least_change)
        return;
    else if (!*field_text(now, "stored"))
        sentences_add(causes, "%s went from %.4g to 0, as no file counts for it now.", task, from);
    else if (strcmp(field_text(before, "stored"), field_text(now, "stored")) != 0)
        sentences_add(causes, "%s went from %.4g to %.4g, as another version counts now: %s.", task,
                      from, to, field_text(now, "file"));
    else
        sentences_add(causes, "%s went from %.4g to %.4g, as %s.", task, from, to,
                      has_new_terms(class, task) ? "the course file gives other points for it"
                                                 : "its file was graded in the meantime");
}

// Adds to `causes` each "reckoning" sentence (a step of the mark's calculation) that is in `entry`
// but not in `other`.
static void explain_reckoning(GPtrArray *causes, const char *label, const json_t *entry,
                              const json_t *other) {
    g_autoptr(GPtrArray) own = sentences_new(), others = sentences_new();
    sentences_add_json(own, json_object_get(entry, "reckoning"));
    sentences_add_json(others, json_object_get(other, "reckoning"));
    for (guint i = 0; i < own->len; i++)
        if (!g_ptr_array_find_with_equal_func(others, own->pdata[i], g_str_equal, NULL))
            sentences_add(causes, "%s \"%s\"", label, (const char *)own->pdata[i]);
}

static void explain(GPtrArray *causes, const struct class *class, json_t *before, json_t *now) {
    const char *senders = field_text(now, "senders"),
               *senders_before = field_text(before, "senders");
    if (*senders && *senders_before && strcmp(senders, senders_before) != 0)
        sentences_add(causes,
                      "The student's work is now that of %s in the downloads, and was that of %s.",
                      senders, senders_before);
    json_t *tasks_before = json_object_get(before, "tasks"), *tasks = json_object_get(now, "tasks");
    const char *task;
    json_t *entry;
    json_object_foreach (tasks, task, entry)
        explain_task(causes, class, task, json_object_get(tasks_before, task), entry);
    json_object_foreach (tasks_before, task, entry)
        explain_task(causes, class, task, entry, json_object_get(tasks, task));
    explain_reckoning(causes, "The feedback now says:", now, before);
    explain_reckoning(causes, "It said:", before, now);
}

void changes_add(GArray *changes, const struct class *class, const char *id, json_t *before,
                 json_t *now, const char *obstacle) {
    const double from = shown_points(before), to = shown_points(now);
    if (strcmp(field_text(before, "status"), field_text(now, "status")) == 0 &&
        !(fabs(to - from) >= least_change))
        return;
    g_autoptr(GPtrArray) causes = sentences_new();
    const char *senders = field_text(now, "senders");
    if (!before)
        sentences_add(causes, "The student had no mark before.%s%s%s",
                      *senders ? " Their work is that of " : "", senders,
                      *senders ? " in the downloads." : "");
    else if (!now)
        sentences_add(causes, "The work under this id is now another id's or has been removed, or "
                              "the row of adjustments.csv that gave the mark is gone.");
    else if (!isnan(to))
        explain(causes, class, before, now);
    sentences_add(causes, "%s", obstacle ? obstacle : "");
    if (causes->len == 0)
        sentences_add(causes, "What kept the mark %s is settled.", field_text(before, "status"));
    g_ptr_array_add(causes, NULL);
    const struct change change = {g_strdup(id),
                                  g_strdup(field_text(now ? now : before, "name")),
                                  from,
                                  to,
                                  g_strdup(field_text(before, "status")),
                                  g_strdup(field_text(now, "status")),
                                  g_strjoinv(" ", (char **)causes->pdata)};
    g_array_append_val(changes, change);
}

static char *mark_as_text(double points, const char *status) {
    if (isnan(points))
        return g_strdup(*status ? status : "no mark");
    return g_strdup_printf("%g (%s)", points, status);
}

char *change_as_text(const struct change *change) {
    g_autofree char *before = mark_as_text(change->points_before, change->status_before);
    g_autofree char *now = mark_as_text(change->points, change->status);
    return g_strdup_printf("From %s to %s. %s", before, now, change->cause);
}
