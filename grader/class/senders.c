#include "grader/class/senders.h"

#include "common/text.h"
#include "grader/class/sentences.h"
#include "grader/output/json.h"

// class.json stores these words, so never change one.
static const char *const layout_words[LAYOUT_COUNT] = {"moodle", "canvas-anonymous", "canvas",
                                                       "folders", "gradescope"};
static const char *const state_words[DELIVERY_STATE_COUNT] = {"missing",   "no-source", "held",
                                                              "unchanged", "work",      "picked"};
static const char *const arrival_words[ARRIVAL_KIND_COUNT] = {
    "at", "in-extension", "on-time", "late-by", "a-day-assumed", "late", "out-of-date", "unstated"};

// Returns the index of `word` in `words`, or `count` if it is not there.
static int index_of(const char *word, const char *const *words, int count) {
    int index = 0;
    while (index < count && strcmp(words[index], word) != 0)
        index++;
    return index;
}

const char *layout_name(enum layout layout) {
    return layout_words[layout];
}

enum layout layout_named(const char *name) {
    return index_of(name, layout_words, LAYOUT_COUNT);
}

static void clear_delivery(void *element) {
    struct delivery *delivery = element;
    g_free(delivery->lab);
    g_free(delivery->file);
    g_free(delivery->from);
    g_free(delivery->stored);
    g_free(delivery->remark);
}

static void upload_free(struct upload *upload) {
    g_free(upload->listing);
    g_free(upload->matched_for);
    g_array_unref(upload->deliveries);
    g_ptr_array_unref(upload->remarks);
    g_free(upload);
}

static void sender_free(struct sender *sender) {
    g_free(sender->id);
    g_free(sender->name);
    g_free(sender->email);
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
    struct sender *sender = g_new(struct sender, 1);
    *sender =
        (struct sender){layout, g_strdup(id), g_strdup(name), g_strdup(email),
                        .uploads = g_ptr_array_new_with_free_func((GDestroyNotify)upload_free)};
    g_ptr_array_add(senders, sender);
    return sender;
}

struct upload *sender_add_upload(struct sender *sender, int number, const char *listing) {
    struct upload *upload = g_new(struct upload, 1);
    *upload = (struct upload){number,
                              g_strdup(listing),
                              .arrival.kind = ARRIVAL_UNSTATED,
                              .matched_for = g_strdup(""),
                              .deliveries = g_array_new(false, false, sizeof(struct delivery)),
                              .remarks = sentences_new()};
    g_array_set_clear_func(upload->deliveries, clear_delivery);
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
    char **const texts[] = {&delivery.lab, &delivery.file, &delivery.from, &delivery.stored,
                            &delivery.remark};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_utf8_make_valid(*texts[i] ? *texts[i] : "", -1);
    g_array_append_val(upload->deliveries, delivery);
}

const struct delivery *upload_delivery(const struct upload *upload, const char *lab,
                                       const char *file) {
    for (guint i = 0; i < upload->deliveries->len; i++) {
        const struct delivery *delivery = &g_array_index(upload->deliveries, struct delivery, i);
        if (strcmp(delivery->lab, lab) == 0 && strcmp(delivery->file, file) == 0)
            return delivery;
    }
    return NULL;
}

#define DELIVERY_FORM "{ss ss ss ss ss ss}"
#define UPLOAD_FORM "{si ss sI s{ss sI sb ss} ss so so}"
#define SENDER_FORM "{ss ss ss ss si so}"

static json_t *json_of_upload(const struct upload *upload) {
    json_t *files = json_array();
    for (guint i = 0; i < upload->deliveries->len; i++) {
        const struct delivery *one = &g_array_index(upload->deliveries, struct delivery, i);
        json_array_append_new(files, json_pack(DELIVERY_FORM, "lab", one->lab, "file", one->file,
                                               "from", one->from, "stored", one->stored, "state",
                                               state_words[one->state], "remark", one->remark));
    }
    const struct arrival *arrival = &upload->arrival;
    return json_pack(UPLOAD_FORM, "number", upload->number, "listing", upload->listing, "serial",
                     (json_int_t)upload->serial, "arrival", "kind", arrival_words[arrival->kind],
                     "seconds", (json_int_t)arrival->seconds, "disputed", arrival->is_disputed,
                     "clock", arrival->clock, "matched_for", upload->matched_for, "files", files,
                     "remarks", json_of_texts(upload->remarks));
}

json_t *json_of_senders(const GPtrArray *senders) {
    json_t *list = json_array();
    for (guint i = 0; i < senders->len; i++) {
        const struct sender *sender = senders->pdata[i];
        json_t *uploads = json_array();
        for (guint u = 0; u < sender->uploads->len; u++)
            json_array_append_new(uploads, json_of_upload(sender->uploads->pdata[u]));
        g_assert(json_array_size(uploads) == sender->uploads->len);
        json_array_append_new(list,
                              json_pack(SENDER_FORM, "layout", layout_name(sender->layout), "id",
                                        sender->id, "name", sender->name, "email", sender->email,
                                        "latest", sender->latest_number, "uploads", uploads));
    }
    g_assert(json_array_size(list) == senders->len);
    return list;
}

static bool read_word(int *out, const char *word, const char *const *words, int count,
                      json_error_t *problem) {
    *out = index_of(word, words, count);
    text_format(problem->text, sizeof problem->text, "\"%s\" has no meaning there", word);
    return *out < count;
}

static bool read_delivery(struct upload *upload, json_t *object, json_error_t *problem) {
    struct delivery one;
    const char *word;
    int state = 0;
    if (json_unpack_ex(object, problem, 0, DELIVERY_FORM, "lab", &one.lab, "file", &one.file,
                       "from", &one.from, "stored", &one.stored, "state", &word, "remark",
                       &one.remark) != 0 ||
        !read_word(&state, word, state_words, DELIVERY_STATE_COUNT, problem))
        return false;
    one.state = state;
    upload_add_delivery(upload, one);
    return true;
}

static bool read_upload(struct sender *sender, json_t *object, json_error_t *problem) {
    const char *listing, *word, *clock, *matched_for;
    int number = 0, kind = 0, is_disputed = 0;
    json_int_t serial, seconds;
    json_t *files, *remarks;
    if (json_unpack_ex(object, problem, 0, UPLOAD_FORM, "number", &number, "listing", &listing,
                       "serial", &serial, "arrival", "kind", &word, "seconds", &seconds, "disputed",
                       &is_disputed, "clock", &clock, "matched_for", &matched_for, "files", &files,
                       "remarks", &remarks) != 0 ||
        !read_word(&kind, word, arrival_words, ARRIVAL_KIND_COUNT, problem))
        return false;
    struct upload *upload = sender_add_upload(sender, number, listing);
    upload->serial = serial;
    upload->arrival = (struct arrival){kind, .seconds = seconds, .is_disputed = is_disputed};
    text_copy(upload->arrival.clock, sizeof upload->arrival.clock, clock);
    g_free(upload->matched_for);
    upload->matched_for = g_strdup(matched_for);
    sentences_add_json(upload->remarks, remarks);
    for (size_t i = 0; i < json_array_size(files); i++)
        if (!read_delivery(upload, json_array_get(files, i), problem))
            return false;
    return true;
}

bool senders_add_json(GPtrArray *senders, json_t *list, json_error_t *problem) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *word, *id, *name, *email;
        int latest = 0, layout = 0;
        json_t *uploads;
        if (json_unpack_ex(json_array_get(list, i), problem, 0, SENDER_FORM, "layout", &word, "id",
                           &id, "name", &name, "email", &email, "latest", &latest, "uploads",
                           &uploads) != 0 ||
            !read_word(&layout, word, layout_words, LAYOUT_COUNT, problem))
            return false;
        struct sender *sender = senders_add(senders, layout, id, name, email);
        sender->latest_number = latest;
        for (size_t u = 0; u < json_array_size(uploads); u++)
            if (!read_upload(sender, json_array_get(uploads, u), problem))
                return false;
    }
    return true;
}
