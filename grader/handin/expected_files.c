#include "grader/handin/expected_files.h"

#include "common/text.h"
#include "grader/handin/handin.h"
#include "grader/toolchain/kit.h"

// A regex for the start of a function's definition, with %s for the function's name.
#define DEFINITION "\\b(?:void|float|double|int|long|\\w{1,9}_t)\\s+%s\\s*\\([^;{]{0,500}+\\{"

static void add_file(GArray *all, const struct lab *lab, const struct task *task,
                     const char *file) {
    g_autofree char *path = g_build_filename(lab->folder, file, NULL);
    g_autofree char *starter = text_read(path, NULL), *name = plain_name(file);
    if (!starter && !task)
        return;
    const struct expected_file expected = {lab, task, file, text_keep(name),
                                           text_keep_exact(starter ? starter : "")};
    g_array_append_val(all, expected);
}

struct expected_files expected_files_new(const GPtrArray *labs) {
    const struct expected_files expected_files = {
        g_array_new(false, false, sizeof(struct expected_file)),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), lab_names()};
    for (guint i = 0; i < labs->len; i++) {
        const struct lab *lab = labs->pdata[i];
        for (size_t t = 0; t < lab->task_count; t++)
            add_file(expected_files.files, lab, &lab->tasks[t], lab->tasks[t].file);
        add_file(expected_files.files, lab, NULL, NOTES_FILE);
    }
    for (char **name = expected_files.lab_names; *name; name++) {
        g_autofree char *folder = g_build_filename(lab_home(*name), "labs", *name, NULL);
        g_auto(GStrv) paths = folder_entries(folder, "");
        for (char **path = paths; *path; path++) {
            char *plain = plain_name(strrchr(*path, '/') + 1);
            g_hash_table_add(expected_files.kit_names, g_build_filename(*name, plain, NULL));
            g_hash_table_add(expected_files.kit_names, plain);
        }
    }
    return expected_files;
}

void expected_files_clear(struct expected_files *expected_files) {
    g_array_unref(expected_files->files);
    g_hash_table_unref(expected_files->kit_names);
    g_strfreev(expected_files->lab_names);
}

const struct expected_file *expected_file_at(const struct expected_files *expected_files,
                                             guint index) {
    return &g_array_index(expected_files->files, struct expected_file, index);
}

int expected_files_task_count(const struct expected_files *expected_files, const struct lab *lab) {
    int count = 0;
    for (guint i = 0; i < expected_files->files->len; i++)
        count += expected_file_at(expected_files, i)->task &&
                 (!lab || expected_file_at(expected_files, i)->lab == lab);
    return count;
}

bool expected_files_kit_has(const struct expected_files *expected_files, const char *lab,
                            const char *name) {
    g_autofree char *key = g_build_filename(lab ? lab : "", name, NULL);
    return g_hash_table_contains(expected_files->kit_names, key);
}

static const char *past_blanks(const char *text, bool is_code) {
    for (;;) {
        text += strspn(text, " \t\r\n");
        if (!is_code || text[0] != '/' || (text[1] != '/' && text[1] != '*'))
            return text;
        const char *end = text[1] == '/' ? strpbrk(text, "\r\n") : strstr(text + 2, "*/");
        text = end ? end + (text[1] == '/' ? 1 : 2) : "";
    }
}

bool expected_file_is_same(const struct expected_file *expected, const char *a, const char *b) {
    for (;; a++, b++) {
        a = past_blanks(a, expected->task != NULL);
        b = past_blanks(b, expected->task != NULL);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

char *source_hash(const char *text) {
    g_autoptr(GString) bare = g_string_new("");
    for (text = past_blanks(text, true); *text; text = past_blanks(text + 1, true))
        g_string_append_c(bare, *text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, bare->str, -1);
}

static bool defines(const char *text, const char *function) {
    g_autofree char *name = g_regex_escape_string(function, -1);
    g_autofree char *pattern = g_strdup_printf(DEFINITION, name);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

bool expected_file_is_defined_in(const struct expected_file *expected, const char *text) {
    if (expected->task->kind != TASK_FORMULAS)
        return defines(text, expected->task->name);
    g_autofree char *pattern = g_strdup_printf(DEFINITION, "(\\w+)");
    g_auto(GStrv) parts = g_regex_split_simple(pattern, expected->starter, G_REGEX_RAW, 0);
    int lead = 0;
    for (guint i = 1; i < g_strv_length(parts); i += 2) // the captured names are at the odd indices
        lead += defines(text, parts[i]) ? 1 : -1;
    return lead > 0;
}
