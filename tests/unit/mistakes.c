// docs/grading.md lists the mistakes that people make most. Each has to have an example in
// solutions/, which selfcheck then holds to its finding.
#include "common/text.h"
#include "tests/support/run.h"

static const char *const kinds[] = {
    "wrong peak",
    "partial tiles",
    "missing barrier",
    "timer misses the work",
    "double literals",
    "miscounted work",
    "units",
    "layout",
    "kernel never ran",
    "precision",
    "overhead timed",
    "overflow",
    "dead code",
    "cache taken for DRAM",
    "uncoalesced",
};

TEST(each_common_mistake_has_an_example_that_must_get_the_documented_finding) {
    const char *manual = read_file("docs/grading.md");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *row =
            format("^\\| \\[%s\\]\\(\\.\\./(.+?)\\) \\| `(.+?)` \\| \"(.+)\" \\|$", kinds[i]);
        g_autoptr(GRegex) pattern = g_regex_new(row, G_REGEX_MULTILINE, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (!test_check(g_regex_match(pattern, manual, 0, &match), kinds[i], __FILE__, __LINE__))
            continue;
        g_auto(GStrv) cells = g_match_info_fetch_all(match);
        g_autofree char *finding = text_line(read_file(cells[1]), 1);
        g_autofree char *words = text_line(read_file(cells[1]), 2);
        CHECK_TEXT(finding, format("finding: %s", cells[2]));
        CHECK_TEXT(words, format("says: %s", cells[3]));
    }
}
