// The README and the manual: each link leads to a file of the kit, and to a heading that it has.
#include "grader/toolchain/kit.h"
#include "tests/support/run.h"

static GStrv first_groups(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_strv_builder_add(found, group);
    }
    return g_strv_builder_end(found);
}

// An anchor is its heading in lower case, with hyphens for spaces and no other punctuation.
static bool has_anchor(const char *path, const char *anchor) {
    g_auto(GStrv) headings = first_groups("^#+ (.*)$", read_file(path));
    bool found = false;
    for (char **heading = headings; *heading; heading++) {
        g_autoptr(GString) name = g_string_new("");
        for (const char *at = *heading; *at; at++)
            if (g_ascii_isalnum(*at) || strchr(" -_", *at))
                g_string_append_c(name, *at == ' ' ? '-' : g_ascii_tolower(*at));
        found |= strcmp(name->str, anchor) == 0;
    }
    return found;
}

static void check_links(const char *page) {
    g_autofree char *folder = g_path_get_dirname(page);
    g_auto(GStrv) links = first_groups("\\]\\(([\\w./#-]+)\\)", read_file(page));
    for (char **link = links; *link; link++) {
        g_auto(GStrv) parts = g_strsplit(*link, "#", 2);
        const char *path = *parts[0] ? format("%s/%s", folder, parts[0]) : page;
        const bool leads =
            g_file_test(path, G_FILE_TEST_EXISTS) && (!parts[1] || has_anchor(path, parts[1]));
        CHECK_TEXT(leads ? "" : format("%s links to %s", page, *link), "");
    }
}

TEST(every_link_leads_somewhere) {
    g_auto(GStrv) pages = folder_entries("docs", ".md");
    check_links("README.md");
    check_links("CHANGELOG.md");
    for (char **page = pages; *page; page++)
        check_links(*page);
}
