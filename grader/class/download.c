#include "grader/class/download.h"

#include "common/failure.h"
#include "grader/class/people.h"
#include "grader/grading/lab/lab.h"

enum { METADATA_LIMIT_BYTES = 256 << 20 };

#define CANVAS_FILE "(?:(?<serial>\\d+)_|(?=(?:text|link)\\.html$))(?<path>[^/]+)$"

// For each layout, the pattern that finds the sender in a path. Canvas removes digits between
// underscores from a person's name, so the first such run of digits is the id, whatever the file is
// called. Moodle's default group has no id.
static const char *const patterns[] = {
    [LAYOUT_MOODLE] =
        "^(?|(?<name>[^/]*?)_(?<id>\\d+)|(?<name>[^/_]+))_assignsubmission_[a-z]+_?/?(?<path>.*)",
    [LAYOUT_CANVAS_ANONYMOUS] = "^(?<late>LATE_|late_)?anon_(?<id>[[:alnum:]]{5})_" CANVAS_FILE,
    [LAYOUT_CANVAS] = "^(?<name>[^/]*?)(?<late>_LATE|_late)?_(?<id>\\d+)_" CANVAS_FILE,
    [LAYOUT_FOLDERS] = "^(?|(?<id>(?!\\.\\./)[^/]+)/|(?=(?<id>[^/]+)\\.(?i:zip)$))(?<path>.*)",
    [LAYOUT_GRADESCOPE] = "^(?<id>(?!\\.\\./)[^/]+?(?<serial>\\d*))/(?<path>.*)",
};
// The pattern for a Canvas name that ends in a number, such as the group name Team_1.
static const char numbered_name_pattern[] = "^(?<name>[^/]*?_\\d+)_(?<id>\\d+)_" CANVAS_FILE;

struct sorting {
    struct download *download;
    size_t top_bytes; // the length of the outer folder's "name/", which is cut from paths
    GRegex *patterns[LAYOUT_COUNT];
    const GPtrArray *people;
    GHashTable *senders;    // by id and name
    GHashTable *submitters; // of a Gradescope export
};

static const struct entry *entry_at(const struct sorting *sorting, guint index) {
    return &g_array_index(sorting->download->archive->entries, struct entry, index);
}

static guint entry_count(const struct sorting *sorting) {
    return sorting->download->archive->entries->len;
}

// Returns the entry's path without the outer folder. A refused path may lie outside that folder.
static const char *path_below_top(const struct sorting *sorting, const struct entry *entry) {
    const char *slash = strchr(entry->path, '/');
    const bool is_below = slash && (size_t)(slash + 1 - entry->path) == sorting->top_bytes;
    return entry->path + (is_below ? sorting->top_bytes : 0);
}

static const struct entry *find_metadata(const struct sorting *sorting) {
    for (guint i = 0; i < entry_count(sorting); i++)
        if (!entry_at(sorting, i)->refusal &&
            strcmp(path_below_top(sorting, entry_at(sorting, i)), GRADESCOPE_METADATA) == 0)
            return entry_at(sorting, i);
    return NULL;
}

static const char *group_text(const GMatchInfo *match, const char *name) {
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text_keep(text);
}

// Returns the layout that finds the most students, and sets `most` to their number. Counting
// students keeps a single odd file name from deciding the layout.
static enum layout choose_layout(guint *most, const struct sorting *sorting) {
    enum layout best = LAYOUT_FOLDERS;
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    *most = 0;
    for (enum layout layout = 0; layout <= LAYOUT_FOLDERS; layout++) {
        g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < entry_count(sorting); i++) {
            const struct entry *entry = entry_at(sorting, i);
            g_autoptr(GMatchInfo) match = NULL;
            if (!g_regex_match(sorting->patterns[layout], path_below_top(sorting, entry), 0,
                               &match))
                continue;
            if (g_hash_table_add(claimed, (void *)entry) || layout != LAYOUT_FOLDERS)
                g_hash_table_add(ids, (void *)group_text(match, "id"));
        }
        best = g_hash_table_size(ids) > *most ? layout : best;
        *most = MAX(*most, g_hash_table_size(ids));
    }
    return find_metadata(sorting) ? LAYOUT_GRADESCOPE : best;
}

// Returns the length of "name/" if one folder contains every entry, and otherwise 0.
static size_t lone_folder_bytes(const struct sorting *sorting) {
    const char *first = NULL;
    for (guint i = 0; i < entry_count(sorting); i++) {
        const struct entry *entry = entry_at(sorting, i);
        if (entry->refusal)
            continue;
        first = first ? first : entry->path;
        if (!strchr(first, '/') || strncmp(first, entry->path, strcspn(first, "/") + 1) != 0)
            return 0;
    }
    return first ? strcspn(first, "/") + 1 : 0;
}

static bool looks_like_one_students(const struct sorting *sorting) {
    g_auto(GStrv) labs = lab_names();
    for (guint i = 0; i < entry_count(sorting); i++) {
        const char *path = path_below_top(sorting, entry_at(sorting, i));
        g_autofree char *first = g_strndup(path, strcspn(path, "/"));
        if (g_strv_contains((const char *const *)labs, first) || g_str_has_suffix(first, ".cu") ||
            g_str_has_suffix(first, ".c"))
            return true;
    }
    return false;
}

// Returns the download's layout and sets top_bytes. There may be one extra outer folder, from
// zipping a folder of students or from unzipping a download.
static enum layout find_layout(struct sorting *sorting) {
    guint count = 0;
    sorting->top_bytes = lone_folder_bytes(sorting);
    const enum layout inside = choose_layout(&count, sorting);
    // GitHub Classroom clones into ASSIGNMENT-submissions/.
    const bool is_classroom =
        sorting->top_bytes > 0 &&
        g_regex_match_simple("^[^/]*-submissions/", entry_at(sorting, 0)->path, G_REGEX_RAW, 0);
    if (inside != LAYOUT_FOLDERS || is_classroom ||
        (sorting->download->archive->zip && count > 1 && !looks_like_one_students(sorting)))
        return inside;
    sorting->top_bytes = 0;
    return choose_layout(&count, sorting);
}

static void sender_free(struct downloaded_sender *sender) {
    g_array_unref(sender->pieces);
    g_free(sender);
}

static void give(struct sorting *sorting, const char *id, const char *name, const char *email,
                 struct piece piece) {
    g_autofree char *key = g_strconcat(id, "/", name, NULL);
    struct downloaded_sender *sender = g_hash_table_lookup(sorting->senders, key);
    if (!sender) {
        sender = g_new(struct downloaded_sender, 1);
        *sender = (struct downloaded_sender){id, name, email,
                                             g_array_new(false, false, sizeof(struct piece))};
        g_hash_table_insert(sorting->senders, g_steal_pointer(&key), sender);
        g_ptr_array_add(sorting->download->senders, sender);
    }
    g_array_append_val(sender->pieces, piece);
}

// Gives the file to every student who submitted this Gradescope folder. If the metadata does not
// list the folder, the folder's name is used as the id.
static void give_to_submitters(struct sorting *sorting, const char *folder, struct piece piece) {
    const GArray *submitters = g_hash_table_lookup(sorting->submitters, folder);
    if (!submitters || submitters->len == 0)
        give(sorting, folder, "", "", piece);
    for (guint i = 0; submitters && i < submitters->len; i++) {
        const struct submitter *who = &g_array_index(submitters, struct submitter, i);
        piece.arrival =
            (struct arrival){who->time_s ? ARRIVED_AT : ARRIVAL_UNSTATED, .seconds = who->time_s};
        give(sorting,
             *who->sid     ? who->sid
             : *who->email ? who->email
                           : folder,
             who->name, who->email, piece);
    }
}

static void note_stray(struct sorting *sorting, const struct entry *entry, const char *path) {
    if (entry->refusal)
        sentences_add(sorting->download->strays, "%s %s, and is refused.", entry->path,
                      entry->refusal);
    else if (*path && !g_str_has_suffix(path, "/") && strcmp(path, GRADESCOPE_METADATA) != 0)
        sentences_add(sorting->download->strays,
                      "%s is not graded: its path does not say whose it is.", entry->path);
}

static bool has_known_id(const GPtrArray *people, const GMatchInfo *match) {
    const char *id = group_text(match, "id");
    for (guint i = 0; i < people->len; i++)
        if (ids_match(((const struct person *)people->pdata[i])->id, id))
            return true;
    return false;
}

// Splits the path by the layout's pattern. Returns NULL if the path does not match.
static GMatchInfo *match_path(const struct sorting *sorting, const char *path) {
    const enum layout layout = sorting->download->layout;
    g_autoptr(GMatchInfo) match = NULL, numbered = NULL;
    if (!g_regex_match(sorting->patterns[layout], path, 0, &match))
        return NULL;
    if (layout != LAYOUT_CANVAS || has_known_id(sorting->people, match))
        return g_steal_pointer(&match);
    g_autoptr(GRegex) regex = g_regex_new(numbered_name_pattern, G_REGEX_RAW, 0, NULL);
    if (g_regex_match(regex, path, 0, &numbered) && has_known_id(sorting->people, numbered))
        return g_steal_pointer(&numbered);
    return g_steal_pointer(&match);
}

static void sort_entry(struct sorting *sorting, const struct entry *entry) {
    const char *whole = path_below_top(sorting, entry);
    g_autoptr(GMatchInfo) match = match_path(sorting, whole);
    if (!match) {
        note_stray(sorting, entry, whole);
        return;
    }
    const char *id = group_text(match, "id"), *name = group_text(match, "name");
    struct piece piece = {entry, group_text(match, "path"),
                          g_ascii_strtoll(group_text(match, "serial"), NULL, 10),
                          .arrival.kind = ARRIVAL_UNSTATED};
    if (layout_is_canvas(sorting->download->layout))
        piece.arrival.kind = *group_text(match, "late") ? ARRIVED_LATE : ARRIVED_ON_TIME;
    if (sorting->submitters)
        give_to_submitters(sorting, id, piece);
    else
        give(sorting, *id ? id : name, name, "", piece);
}

static bool read_metadata(struct sorting *sorting, GError **error) {
    g_autoptr(GBytes) bytes = archive_read(sorting->download->archive, find_metadata(sorting),
                                           METADATA_LIMIT_BYTES, error);
    sorting->submitters = bytes ? gradescope_submitters(bytes, error) : NULL;
    if (!sorting->submitters)
        g_prefix_error(error, GRADESCOPE_METADATA " ");
    return sorting->submitters != NULL;
}

static int compare_senders(const void *a, const void *b) {
    return strverscmp((*(struct downloaded_sender *const *)a)->id,
                      (*(struct downloaded_sender *const *)b)->id);
}

static bool sort_entries(struct download *download, const GPtrArray *people, GError **error) {
    g_autoptr(GHashTable) senders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct sorting sorting = {download, .people = people, .senders = senders};
    for (int i = 0; i < LAYOUT_COUNT; i++)
        sorting.patterns[i] = g_regex_new(patterns[i], G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    download->layout = find_layout(&sorting);
    const bool ok = download->layout != LAYOUT_GRADESCOPE || read_metadata(&sorting, error);
    for (guint i = 0; ok && i < entry_count(&sorting); i++)
        sort_entry(&sorting, entry_at(&sorting, i));
    g_ptr_array_sort(download->senders, compare_senders);
    for (int i = 0; i < LAYOUT_COUNT; i++)
        g_regex_unref(sorting.patterns[i]);
    g_clear_pointer(&sorting.submitters, g_hash_table_unref);
    return ok;
}

struct download *download_open(const char *path, const char *skipped, const GPtrArray *people,
                               GError **error) {
    struct archive *archive = archive_open(path, skipped, error);
    if (!archive)
        return NULL;
    struct download *download = g_new0(struct download, 1);
    download->archive = archive;
    download->senders = g_ptr_array_new_with_free_func((GDestroyNotify)sender_free);
    download->strays = g_ptr_array_new();
    if (!sort_entries(download, people, error) ||
        !(download->senders->len > 0 ||
          fail(error,
               "%s holds no student's work. It should be a download from Canvas, Moodle or "
               "Gradescope, or have a folder for each student",
               path)))
        g_clear_pointer(&download, download_free);
    return download;
}

void download_free(struct download *download) {
    g_ptr_array_unref(download->senders);
    g_ptr_array_unref(download->strays);
    archive_free(download->archive);
    g_free(download);
}
