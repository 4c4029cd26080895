// The rules that make mutants, and the mutants' names.
#include "tests/verdicts/mutation.h"

#include "tests/support/run.h"

static const char source[] = "// Any i < n is copied.\n"
                             "__global__ void copy(float *to, const float *from, int n) {\n"
                             "    __syncthreads(); // as long as i < n\n"
                             "    if (threadIdx.x < n && n != 3)\n"
                             "        printf(\"%d < 2\", n);\n"
                             "    __syncthreads();\n"
                             "}\n\n"
                             "void launch(float *to, const float *from, int n) {\n"
                             "    copy<<<(n + 31) / 32, 32>>>(to, from, n);\n"
                             "}\n";

static struct mutation mutation_named(const char *text, const char *part_of_name) {
    g_autoptr(GArray) mutations = mutations_of("a.cu", text);
    for (guint i = 0; i < mutations->len; i++)
        if (strstr(g_array_index(mutations, struct mutation, i).name, part_of_name))
            return g_array_index(mutations, struct mutation, i);
    return (struct mutation){0};
}

TEST(a_rule_changes_code_and_leaves_comments_and_strings_alone) {
    CHECK_TEXT(mutation_named(source, "less-to-at-most").source,
               replaced(source, "x < n", "x <= n"));
    CHECK(!mutation_named(replaced(source, "x < n", "x"), "less-to-at-most").name);
}

TEST(a_guard_is_dropped_whole_or_by_either_conjunct) {
    CHECK_TEXT(mutation_named(source, "drop-if").changed_line, "if (true)");
    CHECK_TEXT(mutation_named(source, "drop-left-conjunct").changed_line, "if (n != 3)");
    CHECK_TEXT(mutation_named(source, "drop-right-conjunct").changed_line, "if (threadIdx.x < n)");
}

TEST(a_name_tells_equal_lines_apart_and_outlasts_new_lines) {
    const char *name = "a.cu,drop-barrier,\"__syncthreads();\",2";
    const char *moved = format("// One more line.\n%s", source);
    CHECK_TEXT(mutation_named(moved, name).source, replaced(moved, "__syncthreads();\n", "{}\n"));
}

TEST(a_change_to_a_launch_is_not_in_device_code) {
    CHECK(mutation_named(source, "drop-if").is_in_device_code);
    const struct mutation capped = mutation_named(source, "cap-grid");
    CHECK_TEXT(capped.changed_line, "copy<<<capped((n + 31) / 32), 32>>>(to, from, n);");
    CHECK(!capped.is_in_device_code);
}
