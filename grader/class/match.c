#include "grader/class/match.h"

#include "common/text.h"

enum { MOST_LISTED = 5 };

// What speaks for a file, from the least weighty to the most. A newer upload outweighs only
// the first two.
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

// The lab whose full name comes last in the path; for notes, failing that, in their title. A file
// with the name of one lab's has only strayed into the folder of a lab that has none such.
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
    const bool has_strayed = wishlist_kit_has(wishlist, NULL, file->name) &&
                             !wishlist_kit_has(wishlist, lab, file->name);
    return has_strayed ? NULL : lab;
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

// Whether there is one source in the language of the only task.
static bool is_only_choice(const struct matching *matching, const struct wanted *wanted) {
    int count = 0;
    for (guint i = 0; i < matching->handin->files->len; i++) {
        const struct handed_file *file = matching->handin->files->pdata[i];
        count += strcmp(file->name, wanted->name) == 0 ||
                 (!is_notes(file) && is_plain_c(file->name) == is_plain_c(wanted->name) &&
                  !wishlist_kit_has(matching->wishlist, NULL, file->name));
    }
    return count == 1 && wishlist_task_count(matching->wishlist, NULL) == 1;
}

static bool could_be_renamed(const struct matching *matching, const struct wanted *wanted,
                             const struct handed_file *file, bool is_only) {
    if (!wanted->task || is_notes(file))
        return !wanted->task && is_notes(file);
    return !wishlist_kit_has(matching->wishlist, NULL, file->name) &&
           ((is_only && is_plain_c(file->name) == is_plain_c(wanted->name)) ||
            wanted_is_defined_in(wanted, file->text));
}

static bool is_about(const struct choice *choice, const struct wanted *wanted) {
    return !choice->lab || choice->lab == wanted->lab;
}

static const struct choice *choice_of(const struct matching *matching, const struct wanted *wanted,
                                      const struct handed_file *file) {
    for (const struct choice *choice = matching->choices; choice && choice->path; choice++)
        if (is_about(choice, wanted) && strcmp(choice->path, file->path) == 0)
            return choice;
    return NULL;
}

static bool has_work(const struct wanted *wanted, const struct handed_file *file) {
    return !same_but_for_space(file->text, "") && !same_but_for_space(file->text, wanted->starter);
}

// 0 if the file cannot be the wanted one.
static int merit_of(const struct matching *matching, const struct wanted *wanted,
                    const struct handed_file *file, bool is_only) {
    const bool is_named = strcmp(file->name, wanted->name) == 0;
    const struct choice *choice = choice_of(matching, wanted, file);
    const bool is_assigned = choice && wanted->task && !is_notes(file) &&
                             wishlist_task_count(matching->wishlist, choice->lab) == 1;
    if (!is_named && !is_assigned && !could_be_renamed(matching, wanted, file, is_only))
        return 0;
    const char *lab = lab_named_by(matching->wishlist, file);
    // A workspace keeps in earlier/ what `peaklab reset` has put aside.
    if (!choice && (g_regex_match_simple("(^|/)earlier/\\d+/", file->path, G_REGEX_RAW, 0) ||
                    (lab ? strcmp(lab, wanted->lab->name) != 0
                         : !has_number_of(wanted->lab, file) &&
                               rival_lab(matching->wishlist, wanted, file, true))))
        return 0;
    return IS_POSSIBLE | (lab ? IS_IN_LAB : 0) | (is_named ? IS_NAMED : 0) |
           (has_work(wanted, file) ? HAS_WORK : 0) | (choice ? IS_CHOSEN : 0);
}

static gint64 version_of(const struct handed_file *file) {
    return file->piece ? file->piece->version : 0;
}

static bool outweighs(const GPtrArray *files, const int *merits, guint a, guint b) {
    const gint64 newer_by = version_of(files->pdata[a]) - version_of(files->pdata[b]);
    if (newer_by == 0 || (merits[a] | IS_IN_LAB) != (merits[b] | IS_IN_LAB))
        return merits[a] > merits[b];
    return newer_by > 0;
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
        if (!outweighs(files, merits, best, i))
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
        if (outweighs(files, merits, i, best))
            best = i;
    }
    return merits[best] ? judge(matching, wanted, merits, best) : (struct match){0};
}

// Takes over the remark.
static void hold(struct match *match, char *remark) {
    g_free(match->remark);
    *match = (struct match){.is_held = true, .remark = remark};
}

// As in count.txt, count.c.rtf and Count, for count.c; but not a compiler's output or a handout's.
static bool has_stem_of(const struct wanted *wanted, const char *path) {
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = plain_name(base);
    const size_t length = strcspn(wanted->name, ".");
    return strcspn(name, ".") == length && strncmp(name, wanted->name, length) == 0 &&
           !g_regex_match_simple("\\.o$|(^|/)(measured|figures)/", path, G_REGEX_RAW, 0);
}

// Work that is missing counts as not done only if nothing else could be meant for it.
static void explain_absence(struct match *match, const struct matching *matching,
                            const struct wanted *wanted, GHashTable *claimed) {
    const struct handin *handin = matching->handin;
    g_autoptr(GString) unfit = g_string_new("");
    int unfit_count = 0, claimed_count = 0;
    for (guint i = 0; i < handin->files->len; i++) {
        const struct handed_file *file = handin->files->pdata[i];
        if (is_notes(file))
            continue;
        claimed_count += g_hash_table_contains(claimed, file);
        if (!g_hash_table_contains(claimed, file) &&
            !wishlist_kit_has(matching->wishlist, NULL, file->name))
            list_path(unfit, &unfit_count, file->path);
    }
    for (guint i = 0; i < handin->unread->len; i++)
        if (has_stem_of(wanted, handin->unread->pdata[i]))
            list_path(unfit, &unfit_count, handin->unread->pdata[i]);
    const char *cause = "";
    if (unfit_count > 0)
        cause = ", and these fit no task: ";
    else if (handin->refusals->len > 0)
        cause = ", and may be in what was refused";
    else if (claimed_count == 0)
        cause = ", and so is every other source file that was asked for";
    if (match->file && !*cause)
        return;
    hold(match, g_strdup_printf("%s%s/%s is missing%s%s.", match->file ? "The work in " : "",
                                wanted->lab->name, wanted->file, cause, unfit->str));
    match->is_held = *cause;
}

static bool lacks_work(const struct match *match, const struct matching *matching,
                       const struct wanted *wanted) {
    if (!wanted->task || match->is_held)
        return false;
    return !match->file ||
           (!has_work(wanted, match->file) && !choice_of(matching, wanted, match->file));
}

static void check_choice(GArray *matches, const struct wishlist *wishlist,
                         const struct choice *choice) {
    struct match *all = (struct match *)matches->data;
    for (guint i = 0; i < matches->len; i++)
        if (is_about(choice, wanted_at(wishlist, i)) && all[i].file &&
            strcmp(all[i].file->path, choice->path) == 0)
            return;
    for (guint i = 0; i < matches->len; i++) {
        const struct wanted *wanted = wanted_at(wishlist, i);
        if (wanted->task && is_about(choice, wanted))
            hold(&all[i], g_strdup_printf("%s/%s waits, since %s, which adjustments.csv picks, is "
                                          "no source of this student's%s.",
                                          wanted->lab->name, wanted->file, choice->path,
                                          wishlist_task_count(wishlist, choice->lab) == 1 ? ""
                                          : choice->lab ? " or fits no task"
                                                        : " or needs its `lab` named"));
    }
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
        if (lacks_work(match, &matching, wanted_at(wishlist, i)))
            explain_absence(match, &matching, wanted_at(wishlist, i), claimed);
    }
    for (; choices && choices->path; choices++)
        check_choice(matches, wishlist, choices);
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
