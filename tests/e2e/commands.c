// The command line, and selfcheck.
#include <unistd.h>

#include "tests/support/run.h"

TEST(every_command_has_help_with_an_example) {
    const char *const names[] = {"init",  "list", "grade",    "watch",    "hint",    "solution",
                                 "reset", "run",  "pack",     "count",    "measure", "asm",
                                 "bench", "peak", "roofline", "selfcheck"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        CHECK_CONTAINS(PEAKLAB("--help").out, format("\n  %s ", names[i]));
        const struct run run = PEAKLAB(names[i], "--help");
        CHECK_INT(run.status, 0);
        CHECK_CONTAINS(run.out, format("example: peaklab %s", names[i]));
    }
}

TEST(a_mistaken_call_is_told_what_is_wrong) {
    const char *starter = "labs/06-transpose/transpose.cu";
    check_refused(PEAKLAB("graed"), "Did you mean `peaklab grade`?");
    check_refused(PEAKLAB("grade", "06-transpoes"), "Did you mean 06-transpose?");
    check_refused(PEAKLAB("grade", "99"), "The labs are 01-count-flops, ");
    check_refused(PEAKLAB("grade", starter), "put --file before it");
    check_refused(PEAKLAB("grade", "06", "--fiel", starter), "--fiel is not an option");
    check_refused(PEAKLAB("grade", "06", "--file"), "--file needs a value");
    check_refused(PEAKLAB("grade", "06", "--file", "absent.cu"), "absent.cu: No such file");
    check_refused(PEAKLAB("grade", "--file", "README.md"), "cannot tell which task");
    check_refused(PEAKLAB("grade", "--file", starter, "--seed", "-1"), "--seed takes a whole");
    check_refused(PEAKLAB("grade", "--file", starter, "--backend", "cpu"), "gpu or sim");
    check_refused(PEAKLAB_IN(new_folder(), "grade", "06"), "peaklab init DIR");
    check_refused(PEAKLAB("hint", "06", "60"), "no hint \"60\"");
    check_refused(PEAKLAB("count"), "usage: peaklab count FILE.cu");
    check_refused(PEAKLAB("count", starter, "--card", "H1000"), "Choose one of ");
}

// A kit that has lab 05 alone, under another name, with its own lab.ini and mistakes.
static const char *new_kit(const char *settings) {
    const char *kit = new_folder();
    const char *const links[] = {"common", "grader", ".deps"};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        g_autofree char *target = g_canonicalize_filename(links[i], NULL);
        REQUIRE(symlink(target, format("%s/%s", kit, links[i])) == 0);
    }
    write_file(kit, "labs/20-own/lab.ini", settings);
    write_file(kit, "labs/20-own/spec.c", read_file("labs/05-bandwidth/spec.c"));
    write_file(kit, "solutions/20-own/triad.cu", read_file("solutions/05-bandwidth/triad.cu"));
    return kit;
}

static struct run selfcheck(const char *kit) {
    return run_program(NULL, format("PEAKLAB_KIT=%s", kit),
                       (const char *[]){"peaklab", "selfcheck", "--backend", "sim", NULL});
}

static const char own_settings[] = "[lab]\ntitle = Own\n[task triad]\nfile = triad.cu\n"
                                   "unit = GB/s\nfloor = 0.5\ncounts = sectors 1.15\n";

TEST(selfcheck_fails_a_lab_whose_starter_scores_or_whose_mistake_goes_unnamed) {
    const char *kit = new_kit(own_settings);
    write_file(kit, "labs/20-own/triad.cu", read_file("labs/05-bandwidth/triad.cu"));
    const char *patch = read_file("solutions/05-bandwidth/mistakes/dropped-tail.patch");
    write_file(kit, "solutions/20-own/mistakes/tail.patch",
               format("finding: race%s", strchr(patch, '\n')));
    const struct run run = selfcheck(kit);
    CHECK_INT(run.status, 1);
    CHECK_CONTAINS(run.out, "a starter has to earn nothing"); // correctness has its default 30
    CHECK_CONTAINS(run.out, "it has to get the finding race");
    CHECK_CONTAINS(run.out, "1 of 3 are as they should be");
}

TEST(a_mistake_in_lab_ini_is_named) {
    check_refused(selfcheck(new_kit(replaced(own_settings, "floor", "flor"))),
                  "`flor` is not one of");
    check_refused(selfcheck(new_kit(replaced(own_settings, "0.5", "0,5"))), "not \"0,5\"");
    check_refused(selfcheck(new_kit(replaced(own_settings, "sectors", "bites"))), "\"bites 1.15\"");
    check_refused(selfcheck(new_kit(replaced(own_settings, "task triad", "task sum"))),
                  "no task `sum`");
}
