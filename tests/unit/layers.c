// The folders of grader/ stand in one order, which docs/architecture.md gives. A file includes only
// common/, its own folder and earlier ones, so the folders can have no circle.
#include "common/files.h"
#include "tests/support/run.h"

// Returns the folders in the page's table of layers, in their order, as in "grading/lab".
static GStrv folders_in_order(void) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\|[^|]*\\| \\[?`grader/([a-z/]+)/`",
                             read_file("docs/architecture.md"), G_REGEX_MULTILINE, 0);
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    for (guint i = 1; i < g_strv_length(parts); i += 2)
        g_strv_builder_add(folders, parts[i]);
    return g_strv_builder_end(folders);
}

// Returns the place in the order of the innermost listed folder that holds the path; or -1.
static int place_of(const char *path, char **order) {
    int place = -1;
    for (int i = 0; order[i]; i++)
        if (g_str_has_prefix(path, format("grader/%s/", order[i])) &&
            (place < 0 || strlen(order[i]) > strlen(order[place])))
            place = i;
    return place;
}

// Returns a sentence on the first include in the text that goes against the order, or "".
static const char *include_against_order(const char *path, const char *text, char **order) {
    const int own = place_of(path, order);
    if (g_str_has_prefix(path, "grader/") && own < 0)
        return format("%s is in no folder of docs/architecture.md", path);
    g_auto(GStrv) parts =
        g_regex_split_simple("^#include \"(grader/.+/.+)\"", text, G_REGEX_MULTILINE, 0);
    for (guint i = 1; i < g_strv_length(parts); i += 2)
        if (place_of(parts[i], order) > own)
            return format("%s includes %s", path, parts[i]);
    return "";
}

// Returns how many files it has checked.
static int check_folder(const char *folder, char **order) {
    g_auto(GStrv) paths = folder_entries(folder, "");
    int count = 0;
    for (char **path = paths; *path; path++) {
        if (g_file_test(*path, G_FILE_TEST_IS_DIR))
            count += check_folder(*path, order);
        else if (strcmp(folder, "grader") != 0) // main.c stands above all
            count += CHECK_TEXT(include_against_order(*path, read_file(*path), order), "");
    }
    return count;
}

TEST(no_include_goes_against_the_order_of_the_folders) {
    g_auto(GStrv) order = folders_in_order();
    CHECK(check_folder("grader", order) > 300);
    CHECK(check_folder("common", order) > 10);
    for (char **folder = order; *folder; folder++)
        CHECK_TEXT(exists("grader", *folder) ? "" : *folder, "");
}

TEST(an_include_of_a_later_folder_is_noticed) {
    g_auto(GStrv) order = folders_in_order();
    const char *text = "#include \"grader/grading/result/result.h\"\n";
    CHECK_CONTAINS(include_against_order("grader/sim/sim.c", text, order), "includes");
    CHECK_CONTAINS(include_against_order("grader/grading/lab/lab.c", text, order), "includes");
    CHECK_CONTAINS(include_against_order("common/text.c", text, order), "includes");
    CHECK_CONTAINS(include_against_order("grader/new/new.c", "", order), "is in no folder");
    CHECK_TEXT(include_against_order("grader/class/class.c", text, order), "");
}
