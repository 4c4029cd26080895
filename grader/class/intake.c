#include "grader/class/intake.h"

#include "common/failure.h"
#include "grader/class/format_1.h"
#include "grader/class/store.h"
#include "grader/handin/match.h"
#include "grader/process/progress.h"

// Adds 1 to the count of each lab that the sender has worked on.
static void count_labs(guint *counts, const struct expected_files *expected_files,
                       const GPtrArray *labs, const struct download *download,
                       const struct downloaded_sender *sender) {
    g_autofree bool *has_worked = g_new0(bool, labs->len + 1);
    g_autoptr(GPtrArray) uploads = download_uploads(download, sender);
    for (guint i = 0; i < uploads->len; i++) {
        struct handin handin = download_read_upload(download, uploads->pdata[i]);
        for (guint lab = 0; lab < labs->len; lab++)
            has_worked[lab] |= handin_is_for(expected_files, &handin, labs->pdata[lab]);
        handin_clear(&handin);
    }
    for (guint lab = 0; lab < labs->len; lab++)
        counts[lab] += has_worked[lab];
}

const char *intake_find_labs(const struct download *download, GError **error) {
    g_autoptr(GPtrArray) labs = labs_open((const char *[]){NULL}, error);
    if (!labs)
        return NULL;
    struct expected_files expected_files = expected_files_new(labs);
    g_autofree guint *counts = g_new0(guint, labs->len + 1);
    for (guint i = 0; i < download->senders->len; i++)
        count_labs(counts, &expected_files, labs, download, download->senders->pdata[i]);
    expected_files_clear(&expected_files);
    g_autoptr(GString) names = g_string_new("");
    for (guint lab = 0; lab < labs->len; lab++)
        if (2 * counts[lab] >= download->senders->len)
            g_string_append_printf(names, "%s%s", names->len ? "," : "",
                                   ((const struct lab *)labs->pdata[lab])->name);
    if (names->len == 0)
        fail(error, "the files do not show which labs they are for. Name them with --labs");
    return names->len ? text_keep(names->str) : NULL;
}

static struct upload *find_upload(const struct sender *sender, const char *listing,
                                  const struct arrival *arrival) {
    for (guint i = 0; i < sender->uploads->len; i++) {
        struct upload *upload = sender->uploads->pdata[i];
        if (strcmp(upload->listing, listing) == 0 && arrival_may_be_same(&upload->arrival, arrival))
            return upload;
    }
    return NULL;
}

// Returns the number for a new upload. A sender's uploads with the same arrival in one download
// share a number, so that one row of adjustments.csv can say how late they all are.
static int number_for(struct class_file *file, const struct upload *previous,
                      const struct arrival *arrival) {
    const bool is_alike = previous && previous->arrival.kind == arrival->kind &&
                          previous->arrival.seconds == arrival->seconds;
    return is_alike ? previous->number : ++file->last_upload_number;
}

// Returns the sender's upload that consists of these files, adding it first if it is new.
static struct upload *take_upload(const struct class *class, const struct download *download,
                                  struct sender *sender, const GArray *pieces,
                                  const struct upload *previous, GError **error) {
    const struct piece *first = &g_array_index(pieces, struct piece, 0);
    struct handin handin = download_read_upload(download, pieces);
    const char *listing = store_handin(class, &handin, error);
    struct upload *upload = listing ? find_upload(sender, listing, &first->arrival) : NULL;
    if (listing && !upload)
        upload = format_1_complete_upload(sender, &class->expected_files, &handin, listing, first);
    if (listing && !upload)
        upload =
            sender_add_upload(sender, number_for(class->file, previous, &first->arrival), listing);
    handin_clear(&handin);
    if (!upload)
        return NULL;
    if (arrival_is_better(&first->arrival, &upload->arrival))
        upload->arrival = first->arrival;
    upload->serial = upload->serial ? upload->serial : first->serial;
    sender->latest_number = upload->number;
    return upload;
}

static bool take_sender(const struct class *class, const struct download *download,
                        const struct downloaded_sender *from, bool removes, GError **error) {
    struct sender *sender =
        senders_add(class->file->senders, download->layout, from->id, from->name, from->email);
    g_autoptr(GPtrArray) uploads = download_uploads(download, from);
    const struct upload *previous = NULL;
    for (guint i = 0; i < uploads->len; i++) {
        struct upload *upload =
            take_upload(class, download, sender, uploads->pdata[i], previous, error);
        if (!upload)
            return false;
        if (removes)
            g_ptr_array_remove(sender->uploads, upload);
        else
            previous = upload;
    }
    if (sender->uploads->len == 0)
        g_ptr_array_remove(class->file->senders, sender);
    return true;
}

bool intake(struct class *class, const struct download *download, bool removes, GError **error) {
    struct class_file *file = class->file;
    g_ptr_array_set_size(file->strays, 0);
    if (!removes)
        sentences_add_all(file->strays, download->strays);
    bool ok = true;
    for (guint i = 0; ok && i < download->senders->len; i++) {
        progress_show("Reading hand-in %u of %u", i + 1, download->senders->len);
        ok = take_sender(class, download, download->senders->pdata[i], removes, error);
    }
    progress_clear();
    return ok;
}

// Returns whether the worksheet's time belongs to one of the sender's earlier uploads. A worksheet
// describes only the latest submission, so it must then be older than the download.
static bool describes_another(const struct sender *sender, const struct arrival *arrival) {
    for (guint i = 0; *arrival->clock && i < sender->uploads->len; i++) {
        const struct upload *upload = sender->uploads->pdata[i];
        if (upload->number != sender->latest_number && upload->arrival.kind < ARRIVAL_OUT_OF_DATE &&
            strcmp(upload->arrival.clock, arrival->clock) == 0)
            return true;
    }
    return false;
}

// Merges a worksheet's report into `arrival`. The smaller lateness wins, since the same files may
// have been sent again. But a report may also come from the wrong worksheet, or apply to only one
// member of a group, so a difference is marked as disputed, for the instructor to see.
static void add_report(struct arrival *arrival, struct arrival report, bool is_same_worksheet) {
    const bool is_better = arrival_is_better(&report, arrival);
    const struct arrival *lesser = is_better ? &report : arrival,
                         *greater = is_better ? arrival : &report;
    const bool differs = arrival_is_better(lesser, greater) &&
                         (greater->kind == ARRIVED_LATE_BY || greater->kind == ARRIVED_LATE);
    // A later worksheet with the same time and less lateness shows that a deadline was moved.
    const bool is_moved =
        is_better && !is_same_worksheet && strcmp(report.clock, arrival->clock) == 0;
    const bool is_disputed = arrival->is_disputed || report.is_disputed || (differs && !is_moved);
    *arrival = *lesser;
    arrival->is_disputed = is_disputed;
}

static void note_worksheet(const struct class *class, const struct sender *sender) {
    struct arrival report = {.kind = ARRIVAL_UNSTATED};
    for (guint i = 0; i < class->students->len; i++) {
        const struct student *student = class->students->pdata[i];
        if (student->doubts->len == 0 && g_ptr_array_find(student->senders, sender, NULL))
            add_report(&report, gradebook_arrival(class->gradebook, student->person), true);
    }
    if (describes_another(sender, &report))
        report.kind = ARRIVAL_OUT_OF_DATE;
    for (guint i = 0; i < sender->uploads->len; i++) {
        struct upload *upload = sender->uploads->pdata[i];
        if (upload->number == sender->latest_number)
            add_report(&upload->arrival, report, false);
    }
}

void intake_worksheet(const struct class *class) {
    for (guint i = 0; class->gradebook && i < class->file->senders->len; i++) {
        const struct sender *sender = class->file->senders->pdata[i];
        if (sender->layout == LAYOUT_MOODLE)
            note_worksheet(class, sender);
    }
}
