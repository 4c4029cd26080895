#include "grader/class/senders.h"

// class.json stores these words, so never change one.
static const char *const layout_words[] = {"moodle",  "canvas-anonymous", "canvas",
                                           "folders", "gradescope",       NULL};
static const char *const state_words[] = {"missing", "no-source", "held", "unchanged",
                                          "work",    "picked",    NULL};
static const char *const arrival_words[] = {"at",          "in-extension",  "on-time",
                                            "late-by",     "a-day-assumed", "late",
                                            "out-of-date", "unstated",      NULL};
G_STATIC_ASSERT(LAYOUT_COUNT == 5 && DELIVERY_PICKED == 5 && ARRIVAL_UNSTATED == 7);

const char *layout_name(enum layout layout) {
    return layout_words[layout];
}

enum layout layout_named(const char *name) {
    enum layout layout = 0;
    while (layout < LAYOUT_COUNT && strcmp(layout_words[layout], name) != 0)
        layout++;
    return layout;
}

static void *delivery_new(void) {
    return g_new0(struct delivery, 1);
}

static void *upload_new(void) {
    const struct upload upload = {.arrival.kind = ARRIVAL_UNSTATED,
                                  .matched_for = "",
                                  .deliveries = g_ptr_array_new_with_free_func(g_free),
                                  .remarks = g_ptr_array_new()};
    return g_memdup2(&upload, sizeof upload);
}

static void upload_free(struct upload *upload) {
    g_ptr_array_unref(upload->deliveries);
    g_ptr_array_unref(upload->remarks);
    g_free(upload);
}

void *sender_new(void) {
    struct sender *sender = g_new0(struct sender, 1);
    sender->uploads = g_ptr_array_new_with_free_func((GDestroyNotify)upload_free);
    return sender;
}

static void sender_free(struct sender *sender) {
    g_ptr_array_unref(sender->uploads);
    g_free(sender);
}

GPtrArray *senders_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)sender_free);
}

struct sender *senders_add(GPtrArray *senders, enum layout layout, const char *id, const char *name,
                           const char *email) {
    for (guint i = 0; i < senders->len; i++) {
        struct sender *sender = senders->pdata[i];
        if (sender->layout == layout && strcmp(sender->id, id) == 0 &&
            strcmp(sender->name, name) == 0)
            return sender;
    }
    struct sender *sender = sender_new();
    *sender = (struct sender){layout, text_keep(id), text_keep(name), text_keep(email),
                              .uploads = sender->uploads};
    g_ptr_array_add(senders, sender);
    return sender;
}

struct upload *sender_add_upload(struct sender *sender, int number, const char *listing) {
    struct upload *upload = upload_new();
    upload->number = number;
    upload->listing = text_keep(listing);
    g_ptr_array_add(sender->uploads, upload);
    return upload;
}

bool senders_share_upload(const struct sender *a, const struct sender *b) {
    for (guint i = 0; i < a->uploads->len; i++)
        for (guint j = 0; j < b->uploads->len; j++) {
            const struct upload *first = a->uploads->pdata[i], *second = b->uploads->pdata[j];
            if (first->serial != 0 && first->serial == second->serial &&
                (!*first->listing || !*second->listing ||
                 strcmp(first->listing, second->listing) == 0))
                return true;
        }
    return false;
}

void upload_add_delivery(struct upload *upload, struct delivery delivery) {
    const char **const texts[] = {&delivery.lab, &delivery.file, &delivery.from, &delivery.stored,
                                  &delivery.remark};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = text_keep(*texts[i]);
    g_ptr_array_add(upload->deliveries, g_memdup2(&delivery, sizeof delivery));
}

const struct delivery *upload_delivery(const struct upload *upload, const char *lab,
                                       const char *file) {
    for (guint i = 0; i < upload->deliveries->len; i++) {
        const struct delivery *delivery = upload->deliveries->pdata[i];
        if (strcmp(delivery->lab, lab) == 0 && strcmp(delivery->file, file) == 0)
            return delivery;
    }
    return NULL;
}

static const struct field delivery_fields[] = {
    {FIELD("lab", AS_TEXT, delivery, lab)},
    {FIELD("file", AS_TEXT, delivery, file)},
    {FIELD("from", AS_TEXT, delivery, from)},
    {FIELD("stored", AS_TEXT, delivery, stored)},
    {FIELD("state", AS_WORD, delivery, state), .words = state_words},
    {FIELD("remark", AS_TEXT, delivery, remark)},
    {0},
};

static const struct field arrival_fields[] = {
    {FIELD("kind", AS_WORD, arrival, kind), .words = arrival_words},
    {FIELD("seconds", AS_INT64, arrival, seconds)},
    {FIELD("disputed", AS_FLAG, arrival, is_disputed)},
    {FIELD("clock", AS_CHARS, arrival, clock)},
    {0},
};

static const struct field upload_fields[] = {
    {FIELD("number", AS_INT, upload, number)},
    {FIELD("listing", AS_TEXT, upload, listing)},
    {FIELD("serial", AS_INT64, upload, serial)},
    {FIELD("arrival", AS_OBJECT, upload, arrival), .fields = arrival_fields},
    {FIELD("matched_for", AS_TEXT, upload, matched_for)},
    {FIELD("files", AS_LIST, upload, deliveries), .fields = delivery_fields, delivery_new},
    {FIELD("remarks", AS_TEXTS, upload, remarks)},
    {0},
};

const struct field sender_fields[] = {
    {FIELD("layout", AS_WORD, sender, layout), .words = layout_words},
    {FIELD("id", AS_TEXT, sender, id)},
    {FIELD("name", AS_TEXT, sender, name)},
    {FIELD("email", AS_TEXT, sender, email)},
    {FIELD("latest", AS_INT, sender, latest_number)},
    {FIELD("uploads", AS_LIST, sender, uploads), .fields = upload_fields, upload_new},
    {0},
};
