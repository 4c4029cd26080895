// Divides one sender's files in a download into the uploads that they came in.
#include "grader/class/download.h"

#include "common/ordering.h"

// Returns the path without the suffix that Canvas adds when a student sends a file again: -1 to -7,
// and after that a UUID.
static char *without_repeat_mark(const char *path) {
    g_autoptr(GRegex) mark =
        g_regex_new("-([1-7]|[0-9a-f]{8}(-[0-9a-f]{4,12}){4})(?=\\.)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(mark, path, -1, 0, "", 0, NULL);
}

// Splits Canvas files that have the same arrival into uploads. Canvas's numbers do not say which of
// two differently named files is newer. So upload n gets the nth copy of each name, or the last
// copy if there are fewer.
static void add_repeats(GPtrArray *uploads, const GArray *pieces) {
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) names = g_ptr_array_new(); // of arrays of pieces, in a fixed order
    guint most = 0;
    for (guint i = 0; i < pieces->len; i++) {
        const struct piece *piece = &g_array_index(pieces, struct piece, i);
        g_autofree char *name = without_repeat_mark(piece->path);
        GArray *repeats = g_hash_table_lookup(by_name, name);
        if (!repeats) {
            repeats = g_array_new(false, false, sizeof *piece);
            g_hash_table_insert(by_name, g_steal_pointer(&name), repeats);
            g_ptr_array_add(names, repeats);
        }
        g_array_append_vals(repeats, piece, 1);
        most = MAX(most, repeats->len);
    }
    for (guint nth = 0; nth < most; nth++) {
        GArray *upload = g_array_new(false, false, sizeof(struct piece));
        for (guint i = 0; i < names->len; i++) {
            const GArray *repeats = names->pdata[i];
            g_array_append_val(upload,
                               g_array_index(repeats, struct piece, MIN(nth, repeats->len - 1)));
        }
        g_ptr_array_add(uploads, upload);
    }
}

static int compare_pieces(const void *a, const void *b) {
    const struct piece *first = a, *second = b;
    if (arrival_is_better(&first->arrival, &second->arrival))
        return -1;
    if (arrival_is_better(&second->arrival, &first->arrival))
        return 1;
    return COMPARE(first->serial, second->serial);
}

GPtrArray *download_uploads(const struct download *download,
                            const struct downloaded_sender *sender) {
    GPtrArray *uploads = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const bool is_canvas = layout_is_canvas(download->layout);
    g_array_sort(sender->pieces, compare_pieces);
    const struct piece *pieces = (const struct piece *)sender->pieces->data;
    for (guint first = 0, end = 0; first < sender->pieces->len; first = end) {
        while (end < sender->pieces->len &&
               !arrival_is_better(&pieces[first].arrival, &pieces[end].arrival) &&
               (is_canvas || pieces[end].serial == pieces[first].serial))
            end++;
        g_autoptr(GArray) together = g_array_new(false, false, sizeof(struct piece));
        g_array_append_vals(together, &pieces[first], end - first);
        if (is_canvas)
            add_repeats(uploads, together);
        else
            g_ptr_array_add(uploads, g_steal_pointer(&together));
    }
    return uploads;
}

struct handin download_read_upload(const struct download *download, const GArray *pieces) {
    g_autoptr(GPtrArray) entries = g_ptr_array_new(), paths = g_ptr_array_new();
    for (guint i = 0; i < pieces->len; i++) {
        g_ptr_array_add(entries, (void *)g_array_index(pieces, struct piece, i).entry);
        g_ptr_array_add(paths, (void *)g_array_index(pieces, struct piece, i).path);
    }
    struct handin handin = handin_read(download->archive, entries, paths);
    handin.is_attachments = layout_is_canvas(download->layout);
    return handin;
}
