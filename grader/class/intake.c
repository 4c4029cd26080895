#include "grader/class/intake.h"

#include "common/failure.h"
#include "grader/class/match.h"
#include "grader/process/progress.h"

char *intake_find_labs(const struct download *download, GError **error) {
    g_autoptr(GPtrArray) labs = labs_open((const char *[]){NULL}, error);
    if (!labs)
        return NULL;
    struct wishlist wishlist = wishlist_new(labs);
    g_autofree guint *counts = g_new0(guint, labs->len + 1);
    for (guint i = 0; i < download->senders->len; i++) {
        const struct sender *sender = download->senders->pdata[i];
        struct handin handin = handin_read(download->archive, sender->pieces);
        for (guint lab = 0; lab < labs->len; lab++)
            counts[lab] += handin_is_for(&wishlist, &handin, labs->pdata[lab]);
        handin_clear(&handin);
    }
    wishlist_clear(&wishlist);
    g_autoptr(GString) names = g_string_new("");
    for (guint lab = 0; lab < labs->len; lab++)
        if (2 * counts[lab] >= download->senders->len)
            g_string_append_printf(names, "%s%s", names->len ? "," : "",
                                   ((const struct lab *)labs->pdata[lab])->name);
    if (names->len == 0)
        fail(error, "the files do not show which labs they are for. Name them with --labs");
    return names->len ? g_strdup(names->str) : NULL;
}

// Its path in the class's folder. Students who hand in the same bytes share it, and its grade.
static char *store(const struct class *class, const char *file, const char *text, GError **error) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *stored = g_strdup_printf("store/%.32s/%s", hash, file);
    return class_write(class, stored, text, error) ? g_steal_pointer(&stored) : NULL;
}

static bool deliver(struct student *student, const struct class *class, const struct wanted *wanted,
                    const struct match *match, GError **error) {
    const struct handed_file *file = match->file;
    g_autofree char *stored = file ? store(class, wanted->file, file->text, error) : g_strdup("");
    if (!stored)
        return false;
    student_add_delivery(student, wanted->lab->name, wanted->file, file ? file->path : "", stored,
                         match->is_held);
    if (match->remark)
        g_ptr_array_add(student->remarks, g_strdup(match->remark));
    if (match->since) {
        student->is_late |= match->since->is_late;
        student->time_s = MAX(student->time_s, match->since->time_s);
    }
    return true;
}

static GArray *choices_for(const struct class *class, const struct student *student) {
    GArray *choices = g_array_new(true, true, sizeof(struct choice));
    g_autoptr(GPtrArray) rows = class_adjustments_for(class, student);
    for (guint i = 0; i < rows->len; i++) {
        const struct adjustment *row = rows->pdata[i];
        const struct choice choice = {row->lab, row->file};
        if (*row->file)
            g_array_append_val(choices, choice);
    }
    return choices;
}

static bool take(struct student *student, const struct class *class,
                 const struct wishlist *wishlist, const struct handin *handin, GError **error) {
    g_autoptr(GArray) choices = choices_for(class, student);
    g_autoptr(GArray) matches = match_files(wishlist, handin, (const struct choice *)choices->data);
    for (guint i = 0; i < matches->len; i++)
        if (!deliver(student, class, &g_array_index(wishlist->wanted, struct wanted, i),
                     &g_array_index(matches, struct match, i), error))
            return false;
    for (guint i = 0; i < handin->refusals->len; i++)
        g_ptr_array_add(student->remarks, g_strdup(handin->refusals->pdata[i]));
    return true;
}

bool intake(struct class *class, const struct download *download, GError **error) {
    struct roster *roster = class->roster;
    roster->layout = g_strdup(layout_name(download->layout));
    for (guint i = 0; i < download->strays->len; i++)
        g_ptr_array_add(roster->strays, g_strdup(download->strays->pdata[i]));
    const GPtrArray *senders = download->senders;
    for (guint i = 0; i < senders->len; i++) {
        const struct sender *sender = senders->pdata[i];
        roster_add(roster, sender->id, sender->name, sender->email);
    }
    struct wishlist wishlist = wishlist_new(class->course->labs);
    bool ok = true;
    for (guint i = 0; ok && i < senders->len; i++) {
        progress_show("Reading hand-in %u of %u", i + 1, senders->len);
        struct handin handin =
            handin_read(download->archive, ((const struct sender *)senders->pdata[i])->pieces);
        ok = take(roster->students->pdata[i], class, &wishlist, &handin, error);
        handin_clear(&handin);
    }
    progress_clear();
    wishlist_clear(&wishlist);
    return ok;
}
