// The command line: help, and calls that are mistaken.
#include "grader/commands/command.h"
#include "tests/support/run.h"

TEST(every_command_has_help_with_an_example) {
    const char *summary = PEAKLAB("--help").out;
    for (const struct command *const *command = all_commands; *command; command++) {
        const char *name = (*command)->name;
        CHECK_CONTAINS(summary, format("\n  %s ", name));
        const struct run run = PEAKLAB(name, "--help");
        CHECK_INT(run.status, 0);
        CHECK_CONTAINS(strstr(run.out, "example: "), format("peaklab %s", name));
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
