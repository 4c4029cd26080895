// Samples of `make mutants` and `make right-answers`, and the list of harmless mutants.
#include "tests/support/run.h"
#include "tests/verdicts/harmless.h"

static const char *beside_peaklab(const char *name) {
    g_autofree char *folder = g_path_get_dirname(peaklab_path());
    return format("%s/%s", folder, name);
}

#define RUN(name, ...)                                                                             \
    run_program(NULL, NULL, (const char *[]){beside_peaklab(name), __VA_ARGS__, NULL})

// These labs are the quickest to grade.
TEST(no_wrong_mutant_in_a_sample_passes) {
    const struct run run = RUN("mutants", "--sample", "8", "solutions/06-", "solutions/07-");
    CHECK_INT(run.status, 0);
    CHECK_CONTAINS(run.err, "mutants 8, does-not-compile 0,");
    CHECK_CONTAINS(run.out, ",caught,");
}

// This mutant of the host code takes the same minimum with <= in place of <.
static const char harmless[] = "solutions/07-reduction/alternatives/two-launches/sum.cu,"
                               "less-to-at-most,\"const int blocks = pieces < BLOCKS ? pieces : "
                               "BLOCKS;\"";

static struct run run_with_row(const char *end_of_row) {
    const char *list = format(HARMLESS_COLUMNS "\n%s%s\n", harmless, end_of_row);
    return RUN("mutants", "--harmless", write_file(NULL, "list.csv", list), harmless);
}

TEST(a_survivor_needs_a_row_and_a_row_needs_a_survivor_and_a_reason) {
    const struct run run = run_with_row(",2,,The file has no second such line.");
    CHECK_INT(run.status, 1);
    CHECK_CONTAINS(run.err, format("survivor: %s,1,\"const int blocks = pieces <= ", harmless));
    CHECK_CONTAINS(run.err, format("stale: %s,2\n", harmless));
    CHECK_INT(run_with_row(",1,,The minimum is the same.").status, 0);
    check_refused(run_with_row(",1,,"), "has no reason");
}

TEST(a_right_answer_passes_on_each_seed) {
    const struct run run =
        RUN("right-answers", "--seeds", "3", "tests/answers/07-reduction/sum/lock");
    CHECK_INT(run.status, 0);
    CHECK_CONTAINS(run.out, "tests/answers/07-reduction/sum/lock.cu,3,3,");
    check_refused(RUN("right-answers", "no-such-file"), "no answer's path");
}
