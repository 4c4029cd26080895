#include "grader/class/intake.h"

#include "common/failure.h"
#include "grader/class/format_1.h"
#include "grader/class/match.h"
#include "grader/class/sentences.h"
#include "grader/class/store.h"
#include "grader/process/progress.h"

static bool has_worked_on(const struct wishlist *wishlist, const GArray *handins,
                          const struct lab *lab) {
    for (guint i = 0; i < handins->len; i++)
        if (handin_is_for(wishlist, &g_array_index(handins, struct handin, i), lab))
            return true;
    return false;
}

// Adds 1 to the count of each lab that the sender has worked on.
static void count_labs(guint *counts, const struct wishlist *wishlist, const GPtrArray *labs,
                       const struct download *download, const struct downloaded_sender *sender) {
    g_autoptr(GArray) handins = g_array_new(false, false, sizeof(struct handin));
    g_array_set_clear_func(handins, (GDestroyNotify)handin_clear);
    g_autoptr(GPtrArray) uploads = download_uploads(download, sender);
    for (guint i = 0; i < uploads->len; i++) {
        const struct handin handin = handin_read(download->archive, uploads->pdata[i]);
        g_array_append_val(handins, handin);
    }
    for (guint lab = 0; lab < labs->len; lab++)
        counts[lab] += has_worked_on(wishlist, handins, labs->pdata[lab]);
}

char *intake_find_labs(const struct download *download, GError **error) {
    g_autoptr(GPtrArray) labs = labs_open((const char *[]){NULL}, error);
    if (!labs)
        return NULL;
    struct wishlist wishlist = wishlist_new(labs);
    g_autofree guint *counts = g_new0(guint, labs->len + 1);
    for (guint i = 0; i < download->senders->len; i++)
        count_labs(counts, &wishlist, labs, download, download->senders->pdata[i]);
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

struct intake {
    struct class *class;
    const struct download *download;
    struct wishlist wishlist;
    int last_number; // that any upload has
};

static int last_upload_number(const GPtrArray *senders) {
    int last = 0;
    for (guint i = 0; i < senders->len; i++) {
        const GPtrArray *uploads = ((const struct sender *)senders->pdata[i])->uploads;
        for (guint u = 0; u < uploads->len; u++)
            last = MAX(last, ((const struct upload *)uploads->pdata[u])->number);
    }
    return last;
}

static struct upload *find_upload(const struct sender *sender, const char *listing) {
    for (guint i = 0; i < sender->uploads->len; i++)
        if (strcmp(((struct upload *)sender->uploads->pdata[i])->listing, listing) == 0)
            return sender->uploads->pdata[i];
    return NULL;
}

// Uploads that one download gives with the same arrival share a number, since one row of
// adjustments.csv has to say how late they all are.
static int number_for(struct intake *intake, const struct upload *previous,
                      const struct arrival *arrival) {
    const bool is_alike = previous && previous->arrival.kind == arrival->kind &&
                          previous->arrival.seconds == arrival->seconds;
    return is_alike ? previous->number : ++intake->last_number;
}

// Files that are handed in twice are one upload, which keeps its earlier arrival.
static struct upload *take_upload(struct intake *intake, struct sender *sender,
                                  const GArray *pieces, const struct upload *previous,
                                  GError **error) {
    const struct piece *first = &g_array_index(pieces, struct piece, 0);
    struct handin handin = handin_read(intake->download->archive, pieces);
    g_autofree char *listing = store_handin(intake->class, &intake->wishlist, &handin, error);
    struct upload *upload = listing ? find_upload(sender, listing) : NULL;
    if (listing && !upload)
        upload = format_1_complete_upload(sender, &intake->wishlist, &handin, listing, first);
    if (listing && !upload)
        upload = sender_add_upload(sender, number_for(intake, previous, &first->arrival), listing);
    handin_clear(&handin);
    if (!upload)
        return NULL;
    if (arrival_is_better(&first->arrival, &upload->arrival))
        upload->arrival = first->arrival;
    upload->serial = upload->serial ? upload->serial : first->serial;
    sender->latest_number = upload->number;
    return upload;
}

static bool take_sender(struct intake *intake, const struct downloaded_sender *from,
                        GError **error) {
    struct sender *sender = senders_add(intake->class->file->senders, intake->download->layout,
                                        from->id, from->name, from->email);
    g_autoptr(GPtrArray) uploads = download_uploads(intake->download, from);
    const struct upload *previous = NULL;
    for (guint i = 0; i < uploads->len; i++) {
        previous = take_upload(intake, sender, uploads->pdata[i], previous, error);
        if (!previous)
            return false;
    }
    return true;
}

bool intake(struct class *class, const struct download *download, GError **error) {
    struct class_file *file = class->file;
    g_ptr_array_set_size(file->strays, 0);
    sentences_add_all(file->strays, download->strays);
    struct intake intake = {class, download, wishlist_new(class->course->labs),
                            last_upload_number(file->senders)};
    bool ok = true;
    for (guint i = 0; ok && i < download->senders->len; i++) {
        progress_show("Reading hand-in %u of %u", i + 1, download->senders->len);
        ok = take_sender(&intake, download->senders->pdata[i], error);
    }
    progress_clear();
    wishlist_clear(&intake.wishlist);
    return ok;
}

// A worksheet describes only the latest submission. If an earlier upload has its time already,
// then the worksheet is older than the download.
static bool describes_another(const struct sender *sender, const struct arrival *arrival) {
    for (guint i = 0; *arrival->clock && i < sender->uploads->len; i++) {
        const struct upload *upload = sender->uploads->pdata[i];
        if (upload->number != sender->latest_number && upload->arrival.kind < ARRIVAL_OUT_OF_DATE &&
            strcmp(upload->arrival.clock, arrival->clock) == 0)
            return true;
    }
    return false;
}

static void note_arrival(const struct sender *sender, struct arrival arrival) {
    if (describes_another(sender, &arrival))
        arrival.kind = ARRIVAL_OUT_OF_DATE;
    for (guint i = 0; i < sender->uploads->len; i++) {
        struct upload *upload = sender->uploads->pdata[i];
        if (upload->number == sender->latest_number &&
            arrival_is_better(&arrival, &upload->arrival))
            upload->arrival = arrival;
    }
}

void intake_worksheet(struct class *class) {
    for (guint i = 0; class->gradebook && i < class->students->len; i++) {
        const struct student *student = class->students->pdata[i];
        for (guint s = 0; s < student->senders->len && student->doubts->len == 0; s++) {
            const struct sender *sender = student->senders->pdata[s];
            if (sender->layout == LAYOUT_MOODLE)
                note_arrival(sender, gradebook_arrival(class->gradebook, student->person));
        }
    }
}
