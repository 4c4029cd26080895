// The peaklab program: finds the command, and gives it the kit and a scratch folder.
#include <errno.h>
#include <signal.h>

#include "common/failure.h"
#include "grader/commands/command.h"
#include "grader/output/terminal.h"
#include "grader/process/scratch.h"
#include "grader/toolchain/kit.h"
#include "grader/version.h"

static void print_overview(FILE *out) {
    fputs("usage: peaklab COMMAND ...\n\n", out);
    for (const struct command *const *command = all_commands; *command; command++)
        fprintf(out, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\n`peaklab COMMAND --help` says more. The exit status is 0 if all that could be graded "
          "passed,\n1 if the work fell short, and 2 if the call, the kit or the machine failed.\n",
          out);
}

static enum exit_status run(int argc, char **argv, GError **error) {
    if (argc == 0 || g_strv_contains((const char *[]){"-h", "--help", "help", NULL}, argv[0])) {
        print_overview(argc == 0 ? stderr : stdout);
        return argc == 0 ? EXIT_FAILED : EXIT_PASSED;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("peaklab " PEAKLAB_VERSION);
        return EXIT_PASSED;
    }
    const struct command *command = command_named(argv[0], error);
    if (!command || !kit_open(error) || !scratch_open(error))
        return EXIT_FAILED;
    const enum exit_status status = command_run(command, argc, argv, error);
    scratch_close();
    return status;
}

// Returns a copy of the arguments, and blanks the seed in the original, which any user can read in
// /proc.
static char **take_arguments(char **argv) {
    char **copy = g_strdupv(argv);
    for (int i = 1; copy[0] && copy[i]; i++)
        if (strcmp(copy[i - 1], "--seed") == 0 || g_str_has_prefix(copy[i], "--seed="))
            memset(argv[i], '*', strlen(argv[i]));
    return copy;
}

// Flushes stdout, and fails if any write to it has failed.
static bool finish_stdout(GError **error) {
    if (fflush(stdout) != 0)
        return fail(error, "cannot write to stdout: %s", g_strerror(errno));
    return !ferror(stdout) || fail(error, "cannot write to stdout: some of the output is lost");
}

int main(int argc, char **argv) {
    signal(SIGCHLD, SIG_DFL); // if it is ignored, children cannot be waited for
    signal(SIGXFSZ, SIG_IGN); // a write past `ulimit -f` then fails as any other does
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) arguments = take_arguments(argv);
    enum exit_status status = run(argc - 1, arguments + 1, &error);
    if (!finish_stdout(error ? NULL : &error))
        status = EXIT_FAILED;
    if (error)
        print_styled(stderr, STYLE_PLAIN, "peaklab: %s\n", error->message);
    return status;
}
