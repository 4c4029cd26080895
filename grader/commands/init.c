#include "common/text.h"
#include "grader/commands/command.h"

#include "grader/grading/lab/lab.h"
#include "grader/output/terminal.h"
#include "grader/toolchain/kit.h"
#include "grader/workspace/workspace.h"

static void print_next_steps(const char *folder, const GPtrArray *labs) {
    for (guint i = 0; i < labs->len; i++) {
        const struct lab *lab = labs->pdata[i];
        print_styled(stdout, STYLE_PLAIN, "  %-24s%s\n", lab->name, lab->title);
    }
    if (labs->len == 0)
        return;
    g_autofree char *first = g_build_filename(folder, ((struct lab *)labs->pdata[0])->name, NULL);
    g_autofree char *quoted = g_shell_quote(first);
    print_styled(stdout, STYLE_PLAIN, "\nEach has its handout in README.md. To begin:\n\n");
    g_autofree char *on_path = g_find_program_in_path("peaklab");
    g_autofree char *bin = g_path_get_dirname(peaklab_program());
    g_autofree char *quoted_bin = g_shell_quote(bin);
    if (!on_path)
        print_styled(stdout, STYLE_PLAIN, "  export PATH=%s:\"$PATH\"\n", quoted_bin);
    print_styled(stdout, STYLE_PLAIN, "  cd %s\n  peaklab grade\n", quoted);
}

static enum exit_status run(const struct arguments *arguments, GError **error) {
    const char *folder = arguments->operands[0];
    g_autoptr(GPtrArray) labs = labs_open((const char *[]){NULL}, error);
    struct copied copied;
    if (!labs || !workspace_fill(&copied, folder, error))
        return EXIT_FAILED;
    print_styled(stdout, STYLE_PLAIN, "Put %d file%s in %s", copied.added,
                 text_plural(copied.added), folder);
    if (copied.kept > 0)
        printf(", and left the %d that %s", copied.kept,
               copied.kept == 1 ? "was there as it is" : "were there as they are");
    fputs(".\n\n", stdout);
    print_next_steps(folder, labs);
    return EXIT_PASSED;
}

const struct command init_command = {
    .name = "init",
    .operands = "DIR",
    .summary = "make a workspace with every lab's handout and starters",
    .details = "Copies each lab's handout and starters into DIR. It never changes a file that is "
               "there, so it is safe to run again: that adds new labs, and brings back a starter "
               "that you have moved away.",
    .example = "peaklab init ~/gpu-labs",
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
