#include "grader/handin/match.h"

#include "common/text.h"

enum { MOST_LISTED = 5 };

// Returns the length of the path of the innermost zip that holds the file, without ".zip"; 0 if the
// file is not in a zip.
static size_t zip_bytes_of(const struct handed_file *file) {
    const char *zip = g_strrstr(file->path, ".zip/");
    return zip ? (size_t)(zip - file->path) : 0;
}

static bool are_in_one_attachment(const struct handed_file *a, const struct handed_file *b) {
    return strncmp(a->path, b->path, strcspn(a->path, "/") + 1) == 0;
}

// Returns whether file `a` is a better match than file `b`. Applies, in order, the rules under
// "Which file counts" in docs/class.md.
static bool outweighs(const struct handin *handin, const int *scores, guint a, guint b) {
    const struct handed_file *first = handin->files->pdata[a], *second = handin->files->pdata[b];
    const int differences = (scores[a] ^ scores[b]) & ~IS_IN_LAB;
    // The student meant a separately attached file to be read, so its name cannot make it lose.
    if (differences == IS_NAMED && handin->is_attachments && scores[a] & HAS_WORK &&
        !handed_is_notes(first) && !are_in_one_attachment(first, second))
        return false;
    if (differences)
        return scores[a] > scores[b];
    const size_t zip_bytes = zip_bytes_of(first);
    if (zip_bytes == zip_bytes_of(second) && strncmp(first->path, second->path, zip_bytes) == 0)
        return scores[a] > scores[b];
    // A workspace's file is newer than its copy in a hand-in zip that was left in the workspace.
    return scores[a] & scores[b] & IS_IN_LAB && zip_bytes < zip_bytes_of(second) &&
           strncmp(first->path, second->path, zip_bytes) == 0;
}

static void list_path(GString *list, int *count, const char *path) {
    if (++*count <= MOST_LISTED + 1)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                               *count > MOST_LISTED ? "and more" : path);
}

static bool is_reference(const struct expected_file *expected, const struct handed_file *file) {
    g_autofree char *path = g_build_filename(expected->lab->solution_folder, expected->file, NULL);
    g_autofree char *reference = text_read(path, NULL);
    return reference && expected_file_is_same(expected, reference, file->text);
}

static const char *remark_on(const struct expected_file *expected, const struct handed_file *file,
                             int score, const GString *others) {
    g_autofree char *besides = others->len ? g_strconcat(", and not ", others->str, NULL) : NULL;
    const char *state = "";
    if (!(score & HAS_WORK))
        state = expected_file_is_same(expected, file->text, "") ? " It is empty."
                                                                : " It is as it was given.";
    else if (is_reference(expected, file))
        state = " It is a copy of the reference.";
    if (score & IS_NAMED && !besides && (!*state || !expected->task))
        return NULL;
    return text_keep_format("For %s/%s, %s is taken%s.%s", expected->lab->name, expected->file,
                            file->path, besides ? besides : "", state);
}

// Returns a match that is held for the instructor to decide.
static struct match held(const struct expected_file *expected, const char *remark) {
    return (struct match){expected, .is_held = true, .remark = remark};
}

// Returns the match for the `best` file. The match is held unless that file beats every other
// candidate with different work in it, and could not equally be for another lab.
static struct match judge(const struct matching *matching, const struct expected_file *expected,
                          const int *scores, guint best) {
    const GPtrArray *files = matching->handin->files;
    const struct handed_file *file = files->pdata[best];
    g_autoptr(GString) equals = g_string_new(""), others = g_string_new("");
    int equal_count = 0, other_count = 0;
    for (guint i = 0; i < files->len; i++) {
        const struct handed_file *other = files->pdata[i];
        if (!(scores[i] & HAS_WORK) || expected_file_is_same(expected, other->text, file->text))
            continue;
        if (!outweighs(matching->handin, scores, best, i))
            list_path(equals, &equal_count, other->path);
        list_path(others, &other_count, other->path);
    }
    if (equal_count > 0)
        return held(expected,
                    text_keep_format("%s/%s could be any of %s, %s, which differ.",
                                     expected->lab->name, expected->file, file->path, equals->str));
    const struct lab *other_lab = equal_claim(matching, expected, file);
    if (other_lab)
        return held(expected, text_keep_format("%s could be for %s or for %s.", file->path,
                                               expected->lab->name, other_lab->name));
    return (struct match){expected, file, scores[best],
                          .remark = remark_on(expected, file, scores[best], others)};
}

// Returns the match for one expected file, and adds every candidate for it to `claimed`.
static struct match match_one(const struct matching *matching, const struct expected_file *expected,
                              GHashTable *claimed) {
    const GPtrArray *files = matching->handin->files;
    g_autofree int *scores = match_scores(matching, expected);
    guint best = 0;
    for (guint i = 0; i < files->len; i++) {
        if (scores[i])
            g_hash_table_add(claimed, files->pdata[i]);
        if (scores[i] && (!scores[best] || outweighs(matching->handin, scores, i, best)))
            best = i;
    }
    return files->len > 0 && scores[best] ? judge(matching, expected, scores, best)
                                          : (struct match){.expected = expected};
}

// Returns whether an unread file may be meant as the expected one, like count.txt or count.c.rtf
// for count.c. If no source was matched, any extension counts, as in count or count.pdf.
static bool may_stand_for(const struct handed_file *unread, const struct expected_file *expected,
                          bool has_source) {
    const size_t length = strcspn(expected->name, ".");
    return strcspn(unread->name, ".") == length &&
           strncmp(unread->name, expected->name, length) == 0 &&
           !g_regex_match_simple("(^|/)(measured|figures)/", unread->path, G_REGEX_RAW, 0) &&
           (!has_source ||
            g_regex_match_simple("\\.(txt|rtf|h|cuh|cc|cxx)$", unread->name, G_REGEX_RAW, 0));
}

// Returns whether the file may be the student's work for this lab. It must not be one of the kit's
// files, another lab's file, or a main.cu such as `peaklab run --main` writes.
static bool may_be_work(const struct handed_file *file, const struct expected_files *expected_files,
                        const struct expected_file *expected) {
    const char *lab = lab_named_by(expected_files, file);
    return !expected_files_kit_has(expected_files, NULL, file->name) &&
           strcmp(file->name, "main.cu") != 0 && (!lab || strcmp(lab, expected->lab->name) == 0);
}

// Writes the remark for a task with no work. The work counts as not done only if no other file
// could be meant for it and some expected source was handed in; otherwise the match is held.
static void explain_absence(struct match *match, const struct matching *matching,
                            GHashTable *claimed) {
    const struct expected_file *expected = match->expected;
    const struct handin *handin = matching->handin;
    g_autoptr(GString) unfit = g_string_new("");
    int unfit_count = 0, claimed_count = 0;
    for (guint i = 0; i < handin->files->len; i++) {
        const struct handed_file *file = handin->files->pdata[i];
        if (handed_is_notes(file))
            continue;
        claimed_count += g_hash_table_contains(claimed, file);
        if (!g_hash_table_contains(claimed, file) &&
            may_be_work(file, matching->expected_files, expected))
            list_path(unfit, &unfit_count, file->path);
    }
    for (guint i = 0; i < handin->unread->len; i++) {
        const struct handed_file *unread = handin->unread->pdata[i];
        if (may_stand_for(unread, expected, match->file != NULL))
            list_path(unfit, &unfit_count, unread->path);
    }
    const char *cause = "";
    if (unfit_count > 0)
        cause = ", and these fit no task: ";
    else if (handin->refusals->len > 0)
        cause = ", and may be in what was refused";
    else if (claimed_count == 0)
        cause = ", and so is every other source file that was asked for";
    if (match->file && !*cause)
        return;
    *match = held(expected,
                  text_keep_format("%s%s/%s is missing%s%s.", match->file ? "The work in " : "",
                                   expected->lab->name, expected->file, cause, unfit->str));
    match->is_held = *cause;
    match->has_no_source = unfit_count == 0 && handin->refusals->len == 0 && claimed_count == 0;
}

GArray *match_files(const struct expected_files *expected_files, const struct handin *handin,
                    const struct choice *choices) {
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    GArray *matches = g_array_new(false, false, sizeof(struct match));
    const struct matching matching = {expected_files, handin, choices};
    for (guint i = 0; i < expected_files->files->len; i++) {
        const struct match match =
            match_one(&matching, expected_file_at(expected_files, i), claimed);
        g_array_append_val(matches, match);
    }
    for (guint i = 0; i < matches->len; i++) {
        struct match *match = &g_array_index(matches, struct match, i);
        if (match->expected->task && !match->is_held && !(match->score & (IS_CHOSEN | HAS_WORK)))
            explain_absence(match, &matching, claimed);
    }
    return matches;
}

bool handin_is_for(const struct expected_files *expected_files, const struct handin *handin,
                   const struct lab *lab) {
    const struct matching matching = {expected_files, handin, NULL};
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < expected_files->files->len; i++) {
        const struct expected_file *expected = expected_file_at(expected_files, i);
        if (expected->lab != lab || !expected->task)
            continue;
        const struct match match = match_one(&matching, expected, claimed);
        if (match.file && !expected_file_is_same(expected, match.file->text, expected->starter))
            return true;
    }
    return false;
}
