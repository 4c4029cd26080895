// Finds in each stored upload the file for each task, the notes, and any other documents.
#include "grader/class/intake.h"

#include "grader/class/store.h"
#include "grader/handin/match.h"

// Returns the files that adjustments.csv picks for any student who owns the sender's work.
static GArray *choices_for(const struct class *class, const struct sender *sender) {
    GArray *choices = g_array_new(true, true, sizeof(struct choice));
    for (guint s = 0; s < class->students->len; s++) {
        const struct student *student = class->students->pdata[s];
        if (!g_ptr_array_find(student->senders, sender, NULL))
            continue;
        for (guint i = 0; i < student->adjustments->len; i++) {
            const struct adjustment *row = student->adjustments->pdata[i];
            const struct choice choice = {row->lab, row->file};
            if (*row->file)
                g_array_append_val(choices, choice);
        }
    }
    return choices;
}

static char *hash_request(const struct expected_files *expected_files,
                          const struct choice *choices) {
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < expected_files->files->len; i++)
        g_string_append_printf(text, "%s/%s\n", expected_file_at(expected_files, i)->lab->name,
                               expected_file_at(expected_files, i)->file);
    for (; choices->path; choices++)
        g_string_append_printf(text, "%s %s\n", choices->lab ? choices->lab->name : "",
                               choices->path);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, text->str, -1);
}

static enum delivery_state state_of(const struct match *match) {
    if (match->is_held)
        return match->has_no_source ? DELIVERY_NO_SOURCE : DELIVERY_HELD;
    if (!match->file)
        return DELIVERY_MISSING;
    if (match->score & IS_CHOSEN)
        return DELIVERY_PICKED;
    return match->score & HAS_WORK ? DELIVERY_WORK : DELIVERY_UNCHANGED;
}

// Adds the match to the upload's deliveries. The file is stored again under the task's file name,
// because the compiler's messages show that name.
static bool deliver(struct upload *upload, const struct class *class, const struct match *match,
                    GError **error) {
    const struct expected_file *expected = match->expected;
    const struct handed_file *file = match->file;
    const char *stored = file ? store_text(class, expected->file, file->text, error) : NULL;
    upload_add_delivery(upload, (struct delivery){expected->lab->name, expected->file,
                                                  file ? file->path : NULL, stored, state_of(match),
                                                  match->remark});
    return stored || !file;
}

// Returns whether the file equals notes that are already matched to a lab, or a lab's blank notes.
static bool is_accounted_for(const GArray *matches, const struct handed_file *file) {
    for (guint i = 0; file->text && i < matches->len; i++) {
        const struct expected_file *expected = g_array_index(matches, struct match, i).expected;
        const struct handed_file *taken = g_array_index(matches, struct match, i).file;
        if (!expected->task &&
            (expected_file_is_same(expected, file->text, expected->starter) ||
             (taken && expected_file_is_same(expected, file->text, taken->text))))
            return true;
    }
    return false;
}

static void add_documents(struct upload *upload, const struct class *class, const GArray *matches,
                          const GPtrArray *files) {
    for (guint i = 0; i < files->len; i++) {
        const struct handed_file *file = files->pdata[i];
        if (!handed_is_document(file) || is_accounted_for(matches, file))
            continue;
        const char *lab = lab_named_by(&class->expected_files, file);
        if (lab && !course_lab_named(class->course, lab))
            continue;
        const char *remark = text_keep_format(
            "%s is passed to the instructor, as it may hold written answers.", file->path);
        upload_add_delivery(
            upload, (struct delivery){lab, NULL, file->path, file->stored, DELIVERY_WORK, remark});
    }
}

static bool match_upload(struct upload *upload, const struct class *class,
                         const struct choice *choices, GError **error) {
    struct handin handin;
    if (!store_read_handin(&handin, class, upload->listing, error))
        return false;
    g_ptr_array_set_size(upload->deliveries, 0);
    g_ptr_array_set_size(upload->remarks, 0);
    sentences_add_all(upload->remarks, handin.refusals);
    g_autoptr(GArray) matches = match_files(&class->expected_files, &handin, choices);
    bool ok = true;
    for (guint i = 0; ok && i < matches->len; i++)
        ok = deliver(upload, class, &g_array_index(matches, struct match, i), error);
    add_documents(upload, class, matches, handin.files);
    add_documents(upload, class, matches, handin.unread);
    handin_clear(&handin);
    return ok;
}

static bool match_sender(const struct sender *sender, const struct class *class, GError **error) {
    g_autoptr(GArray) picked = choices_for(class, sender);
    const struct choice *choices = (const struct choice *)picked->data;
    g_autofree char *request = hash_request(&class->expected_files, choices);
    for (guint i = 0; i < sender->uploads->len; i++) {
        struct upload *upload = sender->uploads->pdata[i];
        if (!*upload->listing || strcmp(upload->matched_for, request) == 0)
            continue;
        if (!match_upload(upload, class, choices, error))
            return false;
        upload->matched_for = text_keep(request);
    }
    return true;
}

bool deliveries_update(const struct class *class, GError **error) {
    for (guint i = 0; i < class->file->senders->len; i++)
        if (!match_sender(class->file->senders->pdata[i], class, error))
            return false;
    return true;
}
