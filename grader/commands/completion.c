// Implements shell completion. Each shell's script in tools/completion/ only asks this command what
// can come next, so new commands, flags and labs are offered with no change to any script.
#include "grader/commands/command.h"

#include <stdio.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/grading/lab/lab.h"
#include "grader/toolchain/kit.h"

static void offer(const char *typed, const char *word, const char *meaning) {
    if (g_str_has_prefix(word, typed))
        printf("%s%s%s\n", word, meaning ? "\t" : "", meaning ? meaning : "");
}

// Offers the choices at the start of a usage text such as "gpu|sim [OPTIONS]".
static void offer_choices(const char *typed, const char *usage) {
    g_autofree char *first = g_strndup(usage, strcspn(usage, " "));
    g_auto(GStrv) choices = g_strsplit_set(first, "[|]", -1);
    for (char **choice = choices; strchr(first, '|') && *choice; choice++)
        if (g_ascii_islower(**choice))
            offer(typed, *choice, NULL);
}

static void offer_flags(const char *typed, const struct command *command) {
    const struct flag *flag;
    for (int i = 0; (flag = flag_at(command, i)); i++) {
        g_autofree char *word = g_strconcat("--", flag->name, NULL);
        offer(typed, word, flag->help);
    }
}

static void offer_operands(const char *typed, const char *usage) {
    offer_choices(typed, usage);
    if (!g_str_has_prefix(usage + (*usage == '['), "LAB"))
        return;
    g_auto(GStrv) names = lab_names();
    for (char **name = names; *name; name++)
        offer(typed, *name, NULL);
}

// Returns the help's name for the value of the flag `word`. Returns NULL if `word` is not a flag
// that takes a value.
static const char *value_after(const char *word, const struct command *command) {
    const struct flag *flag;
    for (int i = 0; word[0] == '-' && word[1] && (flag = flag_at(command, i)); i++)
        if (word[1] == '-' ? strcmp(word + 2, flag->name) == 0
                           : word[1] == flag->letter && !word[2])
            return flag->value;
    return NULL;
}

// Prints the completions of the last of `words`, which are the words after "peaklab". If nothing is
// printed, the shell offers file names.
static void offer_next(const char *const *words) {
    const guint last = g_strv_length((char **)words) - 1;
    const char *typed = words[last];
    for (const struct command *const *each = all_commands; last == 0 && *each; each++)
        offer(typed, (*each)->name, (*each)->summary);
    const struct command *command = last > 0 ? command_named(words[0], NULL) : NULL;
    for (guint i = 1; i < last; i++)
        if (strcmp(words[i], "--") == 0)
            return;
    if (!command)
        return;
    const char *value = value_after(words[last - 1], command);
    if (!value && typed[0] == '-')
        offer_flags(typed, command);
    else
        offer_operands(typed, value ? value : command->operands);
}

static bool print_script(const char *shell, GError **error) {
    if (!shell || !g_strv_contains((const char *[]){"bash", "zsh", "fish", NULL}, shell))
        return fail(error, "name your shell: `peaklab completion bash`, or zsh or fish");
    g_autofree char *path = g_strconcat(kit_root(), "/tools/completion/peaklab.", shell, NULL);
    g_autofree char *script = text_read(path, error);
    if (script)
        fputs(script, stdout);
    return script != NULL;
}

static enum exit_status run(const struct arguments *arguments, GError **error) {
    if (!arguments->passed_on[0])
        return print_script(arguments->operands[0], error) ? EXIT_PASSED : EXIT_FAILED;
    offer_next(arguments->passed_on);
    return EXIT_PASSED;
}

const struct command completion_command = {
    .name = "completion",
    .operands = "bash|zsh|fish",
    .summary = "print the script that completes commands, flags and labs in your shell",
    .details = "Prints the script for that shell. `make install` puts all three where the shells "
               "look for them. The scripts call `peaklab completion -- WORD...`, which lists what "
               "the last word can become.",
    .example = "source <(peaklab completion bash)",
    .most_operands = 1,
    .passes_on = true,
    .run = run,
};
