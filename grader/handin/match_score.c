// Scores how well a submitted file matches the file that a lab expects.
#include "grader/handin/match.h"

#include "common/text.h"

// Returns the lab whose full name comes last in the path or, failing that, in the title of notes.
// Returns NULL for a misplaced file: one whose name is used by some lab, but not by the lab found.
const char *lab_named_by(const struct expected_files *expected_files,
                         const struct handed_file *file) {
    g_autofree char *title = text_line(handed_is_notes(file) ? file->text : "", 1);
    g_autofree char *both = g_strconcat(title, "/", file->path, NULL);
    g_autofree char *lower = g_ascii_strdown(both, -1);
    const char *lab = NULL, *last = NULL;
    for (char **name = expected_files->lab_names; *name; name++) {
        const char *found = g_strrstr(lower, *name);
        if (found && (!last || found >= last)) {
            lab = *name;
            last = found;
        }
    }
    const bool has_strayed = expected_files_kit_has(expected_files, NULL, file->name) &&
                             !expected_files_kit_has(expected_files, lab, file->name);
    return has_strayed ? NULL : lab;
}

static bool has_number_of(const char *lab, const struct handed_file *file) {
    g_autofree char *pattern =
        g_strdup_printf("(?<!\\d)0*%d(?!\\d)", (int)g_ascii_strtoll(lab, NULL, 10));
    return g_regex_match_simple(pattern, file->path, G_REGEX_RAW, 0);
}

// Returns another lab that expects a file with the same name, or NULL. That lab's number must be in
// the file's path if `is_in_path` is set, and must not be otherwise.
static const struct lab *other_lab(const struct expected_files *expected_files,
                                   const struct expected_file *expected,
                                   const struct handed_file *file, bool is_in_path) {
    for (guint i = 0; i < expected_files->files->len; i++) {
        const struct expected_file *other = expected_file_at(expected_files, i);
        if (other->lab != expected->lab && strcmp(other->name, expected->name) == 0 &&
            has_number_of(other->lab->name, file) == is_in_path)
            return other->lab;
    }
    return NULL;
}

// Returns whether the path lacks the expected lab's number, but has the number of another lab in
// the kit with a file of the expected name.
static bool has_other_number(const struct expected_files *expected_files,
                             const struct expected_file *expected, const struct handed_file *file) {
    for (char **lab = expected_files->lab_names; *lab; lab++)
        if (expected_files_kit_has(expected_files, *lab, expected->name) &&
            has_number_of(*lab, file))
            return !has_number_of(expected->lab->name, file);
    return false;
}

static bool is_plain_c(const char *name) {
    return g_str_has_suffix(name, ".c");
}

// Returns whether there is only one task, and the hand-in has only one source in its language.
static bool is_only_choice(const struct matching *matching, const struct expected_file *expected) {
    int count = 0;
    for (guint i = 0; i < matching->handin->files->len; i++) {
        const struct handed_file *file = matching->handin->files->pdata[i];
        count += strcmp(file->name, expected->name) == 0 ||
                 (!handed_is_notes(file) && is_plain_c(file->name) == is_plain_c(expected->name) &&
                  !expected_files_kit_has(matching->expected_files, NULL, file->name));
    }
    return count == 1 && expected_files_task_count(matching->expected_files, NULL) == 1;
}

static bool could_be_renamed(const struct matching *matching, const struct expected_file *expected,
                             const struct handed_file *file, bool is_only) {
    if (!expected->task || handed_is_notes(file))
        return !expected->task && handed_is_notes(file);
    return !expected_files_kit_has(matching->expected_files, NULL, file->name) &&
           ((is_only && is_plain_c(file->name) == is_plain_c(expected->name)) ||
            expected_file_is_defined_in(expected, file->text));
}

static bool choice_is_about(const struct choice *choice, const struct expected_file *expected) {
    return !choice->lab || choice->lab == expected->lab;
}

// Returns the instructor's choice that names this file, or NULL. Prefers a choice that applies to
// the expected file's lab.
static const struct choice *choice_of(const struct matching *matching,
                                      const struct expected_file *expected,
                                      const struct handed_file *file) {
    const struct choice *found = NULL;
    for (const struct choice *choice = matching->choices; choice && choice->path; choice++)
        if (strcmp(choice->path, file->path) == 0 && (!found || choice_is_about(choice, expected)))
            found = choice;
    return found;
}

// Facts about the whole hand-in, for one expected file.
struct setting {
    bool is_only;
    bool is_numbered; // a file with the expected name has the lab's number in its path
};

static bool lies_elsewhere(const struct expected_files *expected_files,
                           const struct expected_file *expected, const struct handed_file *file,
                           const char *lab, struct setting setting) {
    // `peaklab reset` moves a workspace's old files to earlier/.
    if (g_regex_match_simple("(^|/)earlier/\\d+/", file->path, G_REGEX_RAW, 0))
        return true;
    if (lab)
        return strcmp(lab, expected->lab->name) != 0;
    // A number in the path may be a week's number. So the number of a lab that is not being graded
    // excludes the file only if another file has the expected lab's number.
    return has_other_number(expected_files, expected, file) &&
           (setting.is_numbered || other_lab(expected_files, expected, file, true));
}

static int match_score(const struct matching *matching, const struct expected_file *expected,
                       const struct handed_file *file, struct setting setting) {
    const bool is_named = strcmp(file->name, expected->name) == 0;
    const struct choice *choice = choice_of(matching, expected, file);
    const bool is_assigned = choice && expected->task && !handed_is_notes(file) &&
                             expected_files_task_count(matching->expected_files, choice->lab) == 1;
    if (!is_named && !is_assigned && !could_be_renamed(matching, expected, file, setting.is_only))
        return 0;
    const char *lab = lab_named_by(matching->expected_files, file);
    if (choice ? !choice_is_about(choice, expected)
               : lies_elsewhere(matching->expected_files, expected, file, lab, setting))
        return 0;
    const bool has_work = !expected_file_is_same(expected, file->text, "") &&
                          !expected_file_is_same(expected, file->text, expected->starter);
    return IS_POSSIBLE | (lab ? IS_IN_LAB : 0) | (is_named ? IS_NAMED : 0) |
           (has_work ? HAS_WORK : 0) | (choice ? IS_CHOSEN : 0);
}

int *match_scores(const struct matching *matching, const struct expected_file *expected) {
    const GPtrArray *files = matching->handin->files;
    struct setting setting = {.is_only = expected->task && is_only_choice(matching, expected)};
    for (guint i = 0; i < files->len; i++) {
        const struct handed_file *file = files->pdata[i];
        setting.is_numbered |=
            strcmp(file->name, expected->name) == 0 && has_number_of(expected->lab->name, file);
    }
    int *scores = g_new0(int, files->len + 1);
    for (guint i = 0; i < files->len; i++)
        scores[i] = match_score(matching, expected, files->pdata[i], setting);
    return scores;
}

const struct lab *equal_claim(const struct matching *matching, const struct expected_file *expected,
                              const struct handed_file *file) {
    const struct choice *choice = choice_of(matching, expected, file);
    if ((choice && choice->lab) || lab_named_by(matching->expected_files, file))
        return NULL;
    return other_lab(matching->expected_files, expected, file,
                     has_number_of(expected->lab->name, file));
}
