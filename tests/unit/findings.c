#include "grader/findings/finding.h"

#include "common/random.h"
#include "common/text.h"
#include "grader/analysis/launch.h"
#include "grader/findings/symptoms.h"
#include "grader/ptx/kernel_names.h"
#include "tests/support/test.h"

TEST(every_code_has_a_name_of_its_own) {
    for (enum finding_code code = 0; code < FINDING_CODE_COUNT; code++) {
        enum finding_code found;
        REQUIRE(finding_name(code));
        CHECK(finding_code_from_name(&found, finding_name(code)) && found == code);
    }
}

TEST(what_is_wrong_comes_first_then_the_costliest_however_many_there_are) {
    static struct findings findings;
    for (int line = 1; line <= 200; line++)
        findings_add_costly(&findings, FINDING_UNCOALESCED + line % 3,
                            (struct source_place){"a.cu", line},
                            (double)(random_bits(1, line) % 1000), "slow");
    findings_add(&findings, FINDING_WRONG_RESULT, NOWHERE, "symptom");
    findings_add(&findings, FINDING_RACE, NOWHERE, "cause");
    CHECK_INT(findings.count, FINDINGS_MAX);
    CHECK_TEXT(findings.items[0].message, "cause");
    CHECK_TEXT(findings.items[1].message, "symptom");
    for (size_t i = 3; i < findings.count; i++)
        CHECK(findings.items[i - 1].cost_s >= findings.items[i].cost_s);
}

TEST(a_repeated_finding_adds_its_cost) {
    static struct findings findings;
    const struct source_place here = {"/some/where/a.cu", 3};
    findings_add_costly(&findings, FINDING_DIVERGENCE, here, 3, "once");
    findings_add_costly(&findings, FINDING_BANK_CONFLICT, here, 2, "first");
    findings_add_costly(&findings, FINDING_BANK_CONFLICT, here, 2, "second");
    CHECK_INT(findings.count, 2);
    CHECK_TEXT(findings.items[0].message, "first");
    CHECK_TEXT(findings.items[0].file, "a.cu");
}

// Each letter is a finding, and a space starts the next case. Returns the codes that are kept.
static const char *causes_of(const char *cases) {
    static struct findings kept, of_case;
    static char codes[256];
    static const enum finding_code by_letter[] = {
        ['o'] = FINDING_OUT_OF_BOUNDS, ['r'] = FINDING_RACE,         ['u'] = FINDING_UNINITIALIZED,
        ['p'] = FINDING_LOW_PRECISION, ['w'] = FINDING_WRONG_RESULT, ['v'] = FINDING_WRONG_RESULT,
        ['x'] = FINDING_OVERFLOW};
    kept.count = of_case.count = 0;
    for (const char *letter = cases; *letter; letter++) {
        if (*letter != ' ')
            findings_insert(&of_case,
                            (struct finding){by_letter[(int)*letter], .line = (int)(letter - cases),
                                             .is_vague = *letter == 'v'});
        if (letter[1] == ' ' || !letter[1]) {
            findings_merge_causes(&kept, &of_case);
            of_case.count = 0;
        }
    }
    codes[0] = '\0';
    for (size_t i = 0; i < kept.count; i++)
        text_format(codes, sizeof codes, "%s%s%s", codes, i ? " " : "",
                    finding_name(kept.items[i].code));
    return codes;
}

// `v` is a wrong result with no known cause, and `w` one with a cause.
TEST(a_finding_that_only_follows_from_another_is_dropped) {
    CHECK_TEXT(causes_of("rrv ruv"), "race");
    CHECK_TEXT(causes_of("v r o"), "out-of-bounds");
    CHECK_TEXT(causes_of("v uv"), "uninitialized");
    CHECK_TEXT(causes_of("w uv"), "wrong-result");
    CHECK_TEXT(causes_of("v p"), "wrong-result");
    CHECK_TEXT(causes_of("w o"), "out-of-bounds wrong-result");
    CHECK_TEXT(causes_of("x v"), "overflow wrong-result");
}

TEST(a_kernel_is_called_what_its_author_called_it) {
    const char *const names[][2] = {
        {"plain_c", "plain_c"},
        {"_Z5saxpyPfPKfi", "saxpy"},
        {"_Z9transposeILi32EEvPfPKfi", "transpose<32>"},
        {"_ZN2my5applyEPFffEPf", "my::apply"},
        {"_ZN4mine4tileILi32EEEvPf", "mine::tile<32>"},
        {"_ZN3cub3v136detail6ReduceINS1_6policyEEEvPf", "cub::Reduce"},
        {"_Zbroken", "_Zbroken"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = kernel_name(names[i][0]);
        CHECK_TEXT(name, names[i][1]);
    }
}

TEST(ptxas_report_is_read_for_each_kernel) {
    g_autoptr(GHashTable) table =
        resources_parse("ptxas info    : Function properties for big\n"
                        "    64 bytes stack frame, 72 bytes spill stores, 80 bytes spill loads\n"
                        "ptxas info    : Used 255 registers, used 1 barriers, 64 bytes cumulative "
                        "stack size, 16640 bytes smem\n"
                        "ptxas info    : Function properties for small\n"
                        "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
                        "ptxas info    : Used 8 registers, 368 bytes cmem[0]\n");
    CHECK(memcmp(g_hash_table_lookup(table, "big"), &(struct kernel_resources){255, 16640, 64, 152},
                 sizeof(struct kernel_resources)) == 0);
    CHECK(memcmp(g_hash_table_lookup(table, "small"), &(struct kernel_resources){8, 0, 0, 0},
                 sizeof(struct kernel_resources)) == 0);
}
