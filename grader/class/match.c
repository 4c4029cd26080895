#include "grader/class/match.h"

#include "common/text.h"
#include "grader/toolchain/kit.h"
#include "grader/workspace/workspace.h"

enum { MOST_LISTED = 5 };

// What speaks for a file, from the least weighty to the most. The newest wins among equals.
enum {
    IS_POSSIBLE = 1 << 0,
    IS_IN_LAB = 1 << 1,
    IS_NAMED = 1 << 2,
    HAS_WORK = 1 << 3,
    IS_CHOSEN = 1 << 4,
};

struct matching {
    const struct wishlist *wishlist;
    const struct handin *handin;
    const struct choice *choices;
};

static void clear_wanted(void *element) {
    struct wanted *wanted = element;
    g_free(wanted->name);
    g_free(wanted->starter);
}

static void want(GArray *all, const struct lab *lab, const struct task *task, const char *file) {
    g_autofree char *path = g_build_filename(lab->folder, file, NULL);
    char *starter = text_read(path, NULL);
    if (!starter && !task)
        return;
    const struct wanted wanted = {lab, task, file, plain_name(file),
                                  starter ? starter : g_strdup("")};
    g_array_append_val(all, wanted);
}

struct wishlist wishlist_new(const GPtrArray *labs) {
    const struct wishlist wishlist = {g_array_new(false, false, sizeof(struct wanted)),
                                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                      lab_names()};
    g_array_set_clear_func(wishlist.wanted, clear_wanted);
    for (guint i = 0; i < labs->len; i++) {
        const struct lab *lab = labs->pdata[i];
        for (size_t t = 0; t < lab->task_count; t++)
            want(wishlist.wanted, lab, &lab->tasks[t], lab->tasks[t].file);
        want(wishlist.wanted, lab, NULL, NOTES_FILE);
    }
    for (char **name = wishlist.lab_names; *name; name++) {
        g_autofree char *folder = g_build_filename(kit_root(), "labs", *name, NULL);
        g_auto(GStrv) paths = folder_entries(folder, "");
        for (char **path = paths; *path; path++)
            g_hash_table_add(wishlist.kit_names, plain_name(strrchr(*path, '/') + 1));
    }
    return wishlist;
}

void wishlist_clear(struct wishlist *wishlist) {
    g_array_unref(wishlist->wanted);
    g_hash_table_unref(wishlist->kit_names);
    g_strfreev(wishlist->lab_names);
}

static const struct wanted *wanted_at(const struct wishlist *wishlist, guint index) {
    return &g_array_index(wishlist->wanted, struct wanted, index);
}

static bool same_but_for_space(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " \t\r\n");
        b += strspn(b, " \t\r\n");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool is_notes(const struct handed_file *file) {
    return g_str_has_suffix(file->name, ".md") || g_str_has_suffix(file->name, ".txt");
}

// The lab whose full name comes last in the path; for notes, failing that, in their title.
static const char *lab_named_by(const struct wishlist *wishlist, const struct handed_file *file) {
    g_autofree char *title = text_line(is_notes(file) ? file->text : "", 1);
    g_autofree char *both = g_strconcat(title, "/", file->path, NULL);
    g_autofree char *lower = g_ascii_strdown(both, -1);
    const char *lab = NULL, *last = NULL;
    for (char **name = wishlist->lab_names; *name; name++) {
        const char *found = g_strrstr(lower, *name);
        if (found && (!last || found >= last)) {
            lab = *name;
            last = found;
        }
    }
    return lab;
}

static bool has_number_of(const struct lab *lab, const struct handed_file *file) {
    g_autofree char *pattern =
        g_strdup_printf("(?<!\\d)0*%d(?!\\d)", (int)g_ascii_strtoll(lab->name, NULL, 10));
    return g_regex_match_simple(pattern, file->path, G_REGEX_RAW, 0);
}

// Another lab that asks for a file of the same name, and whose number is or is not in the path.
static const struct lab *rival_lab(const struct wishlist *wishlist, const struct wanted *wanted,
                                   const struct handed_file *file, bool is_in_path) {
    for (guint i = 0; i < wishlist->wanted->len; i++) {
        const struct wanted *other = wanted_at(wishlist, i);
        if (other->lab != wanted->lab && strcmp(other->name, wanted->name) == 0 &&
            has_number_of(other->lab, file) == is_in_path)
            return other->lab;
    }
    return NULL;
}

static bool is_plain_c(const char *name) {
    return g_str_has_suffix(name, ".c");
}

// Whether it is the only source in its language, for the only task in that language.
static bool is_only_choice(const struct matching *matching, const struct wanted *wanted) {
    int count = 0;
    for (guint i = 0; i < matching->handin->files->len; i++) {
        const struct handed_file *file = matching->handin->files->pdata[i];
        count += !is_notes(file) && is_plain_c(file->name) == is_plain_c(wanted->name) &&
                 !g_hash_table_contains(matching->wishlist->kit_names, file->name);
    }
    for (guint i = 0; i < matching->handin->files->len; i++)
        count += strcmp(((struct handed_file *)matching->handin->files->pdata[i])->name,
                        wanted->name) == 0;
    for (guint i = 0; i < matching->wishlist->wanted->len; i++) {
        const struct wanted *other = wanted_at(matching->wishlist, i);
        count += other->task && is_plain_c(other->name) == is_plain_c(wanted->name);
    }
    return count == 2;
}

static bool defines_function(const struct handed_file *file, const struct task *task) {
    g_autofree char *name = g_regex_escape_string(task->name, -1);
    g_autofree char *pattern =
        g_strdup_printf("\\b(?:void|float|double|int)\\s+%s\\s*\\([^;{]{0,500}+\\{", name);
    return g_regex_match_simple(pattern, file->text, G_REGEX_RAW, 0);
}

static bool could_be_renamed(const struct matching *matching, const struct wanted *wanted,
                             const struct handed_file *file, bool is_only) {
    if (!wanted->task || is_notes(file))
        return !wanted->task && is_notes(file);
    return !g_hash_table_contains(matching->wishlist->kit_names, file->name) &&
           ((is_only && is_plain_c(file->name) == is_plain_c(wanted->name)) ||
            defines_function(file, wanted->task));
}

static bool was_chosen(const struct choice *choice, const struct lab *lab,
                       const struct handed_file *file) {
    for (; choice && choice->path; choice++)
        if ((!choice->lab || choice->lab == lab) && strcmp(choice->path, file->path) == 0)
            return true;
    return false;
}

// 0 if the file cannot be the wanted one.
static int merit_of(const struct matching *matching, const struct wanted *wanted,
                    const struct handed_file *file, bool is_only) {
    const bool is_named = strcmp(file->name, wanted->name) == 0;
    if (!is_named && !could_be_renamed(matching, wanted, file, is_only))
        return 0;
    const char *lab = lab_named_by(matching->wishlist, file);
    const bool is_chosen = was_chosen(matching->choices, wanted->lab, file);
    // A workspace keeps in earlier/ what `peaklab reset` has put aside.
    if (!is_chosen && (g_regex_match_simple("(^|/)earlier/\\d+/", file->path, G_REGEX_RAW, 0) ||
                       (lab ? strcmp(lab, wanted->lab->name) != 0
                            : !has_number_of(wanted->lab, file) &&
                                  rival_lab(matching->wishlist, wanted, file, true))))
        return 0;
    const bool has_work =
        !same_but_for_space(file->text, "") && !same_but_for_space(file->text, wanted->starter);
    return IS_POSSIBLE | (lab ? IS_IN_LAB : 0) | (is_named ? IS_NAMED : 0) |
           (has_work ? HAS_WORK : 0) | (is_chosen ? IS_CHOSEN : 0);
}

static gint64 version_of(const struct handed_file *file) {
    return file->piece ? file->piece->version : 0;
}

static void list_path(GString *list, int *count, const char *path) {
    if (++*count <= MOST_LISTED + 1)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                               *count > MOST_LISTED ? "and more" : path);
}

static bool is_reference(const struct wanted *wanted, const struct handed_file *file) {
    g_autofree char *path = g_build_filename(wanted->lab->solution_folder, wanted->file, NULL);
    g_autofree char *reference = text_read(path, NULL);
    return reference && same_but_for_space(reference, file->text);
}

static char *remark_on(const struct wanted *wanted, const struct handed_file *file, int merit,
                       const GString *others) {
    g_autofree char *besides = others->len ? g_strconcat(", and not ", others->str, NULL) : NULL;
    const char *state = "";
    if (!(merit & HAS_WORK))
        state = same_but_for_space(file->text, "") ? " It is empty." : " It is as it was given.";
    else if (is_reference(wanted, file))
        state = " It is a copy of the reference.";
    if (merit & IS_NAMED && !besides && (!*state || !wanted->task))
        return NULL;
    return g_strdup_printf("For %s/%s, %s is taken%s.%s", wanted->lab->name, wanted->file,
                           file->path, besides ? besides : "", state);
}

// The best file has to beat each that differs from it, and to be for no other lab.
static struct match judge(const struct matching *matching, const struct wanted *wanted,
                          const int *merits, guint best) {
    const GPtrArray *files = matching->handin->files;
    const struct handed_file *file = files->pdata[best];
    g_autoptr(GString) equals = g_string_new(""), others = g_string_new("");
    int equal_count = 0, other_count = 0;
    for (guint i = 0; i < files->len; i++) {
        const struct handed_file *other = files->pdata[i];
        if (!(merits[i] & HAS_WORK) || same_but_for_space(other->text, file->text))
            continue;
        if (merits[i] == merits[best] && version_of(other) == version_of(file))
            list_path(equals, &equal_count, other->path);
        list_path(others, &other_count, other->path);
    }
    if (equal_count > 0)
        return (struct match){
            .is_held = true,
            .remark = g_strdup_printf("%s/%s could be any of %s, %s, which differ.",
                                      wanted->lab->name, wanted->file, file->path, equals->str)};
    const struct lab *rival =
        merits[best] & (IS_IN_LAB | IS_CHOSEN)
            ? NULL
            : rival_lab(matching->wishlist, wanted, file, has_number_of(wanted->lab, file));
    if (rival)
        return (struct match){.is_held = true,
                              .remark = g_strdup_printf("%s could be for %s or for %s.", file->path,
                                                        wanted->lab->name, rival->name)};
    return (struct match){file, .remark = remark_on(wanted, file, merits[best], others)};
}

// Adds each file that could be the wanted one to `claimed`.
static struct match match_one(const struct matching *matching, const struct wanted *wanted,
                              GHashTable *claimed) {
    const GPtrArray *files = matching->handin->files;
    const bool is_only = wanted->task && is_only_choice(matching, wanted);
    g_autofree int *merits = g_new0(int, files->len + 1);
    guint best = 0;
    for (guint i = 0; i < files->len; i++) {
        merits[i] = merit_of(matching, wanted, files->pdata[i], is_only);
        if (merits[i])
            g_hash_table_add(claimed, files->pdata[i]);
        if (merits[i] > merits[best] ||
            (merits[i] == merits[best] &&
             version_of(files->pdata[i]) > version_of(files->pdata[best])))
            best = i;
    }
    return merits[best] ? judge(matching, wanted, merits, best) : (struct match){0};
}

// A file that is missing counts as not handed in only if nothing else could be meant for it.
static void explain_absence(struct match *match, const struct matching *matching,
                            const struct wanted *wanted, GHashTable *claimed) {
    g_autoptr(GString) unclaimed = g_string_new("");
    int unclaimed_count = 0, claimed_count = 0;
    for (guint i = 0; i < matching->handin->files->len; i++) {
        const struct handed_file *file = matching->handin->files->pdata[i];
        if (is_notes(file))
            continue;
        claimed_count += g_hash_table_contains(claimed, file);
        if (!g_hash_table_contains(claimed, file) &&
            !g_hash_table_contains(matching->wishlist->kit_names, file->name))
            list_path(unclaimed, &unclaimed_count, file->path);
    }
    const char *cause = "";
    if (unclaimed_count > 0)
        cause = ", and these fit no task: ";
    else if (matching->handin->refusals->len > 0)
        cause = ", and may be in what was refused";
    else if (claimed_count == 0)
        cause = ", and so is every other source file that was asked for";
    match->is_held = *cause;
    match->remark = g_strdup_printf("%s/%s is missing%s%s.", wanted->lab->name, wanted->file, cause,
                                    unclaimed->str);
}

static void clear_match(void *match) {
    g_free(((struct match *)match)->remark);
}

GArray *match_files(const struct wishlist *wishlist, const struct handin *handin,
                    const struct choice *choices) {
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    GArray *matches = g_array_new(false, false, sizeof(struct match));
    g_array_set_clear_func(matches, clear_match);
    const struct matching matching = {wishlist, handin, choices};
    for (guint i = 0; i < wishlist->wanted->len; i++) {
        const struct match match = match_one(&matching, wanted_at(wishlist, i), claimed);
        g_array_append_val(matches, match);
    }
    for (guint i = 0; i < matches->len; i++) {
        struct match *match = &g_array_index(matches, struct match, i);
        if (!match->file && !match->is_held && wanted_at(wishlist, i)->task)
            explain_absence(match, &matching, wanted_at(wishlist, i), claimed);
    }
    return matches;
}

bool handin_is_for(const struct wishlist *wishlist, const struct handin *handin,
                   const struct lab *lab) {
    const struct matching matching = {wishlist, handin, NULL};
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < wishlist->wanted->len; i++) {
        const struct wanted *wanted = wanted_at(wishlist, i);
        if (wanted->lab != lab || !wanted->task)
            continue;
        const struct match match = match_one(&matching, wanted, claimed);
        g_free(match.remark);
        if (match.file && !same_but_for_space(match.file->text, wanted->starter))
            return true;
    }
    return false;
}
