// Lists every command, in the order of the help. The man page and shell completion use this list.
#include "grader/commands/command.h"

#include "common/failure.h"
#include "common/text.h"

// clang-format off
const struct command *const all_commands[] = {
    // Working through the labs.
    &init_command,
    &list_command,
    &grade_command,
    &watch_command,
    &hint_command,
    &solution_command,
    &reset_command,
    &run_command,
    &report_command,
    &pack_command,
    // Studying any program, or the card.
    &count_command,
    &measure_command,
    &asm_command,
    &peak_command,
    &roofline_command,
    &bench_command,
    // Teaching.
    &class_command,
    &package_command,
    &new_lab_command,
    &selfcheck_command,
    // The kit itself.
    &doctor_command,
    &manual_command,
    &completion_command,
    NULL,
};
// clang-format on

const struct command *command_named(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(all_commands)] = {NULL};
    for (size_t i = 0; all_commands[i]; i++) {
        if (strcmp(all_commands[i]->name, name) == 0)
            return all_commands[i];
        names[i] = all_commands[i]->name;
    }
    const char *near = text_nearest(name, names);
    if (near)
        return FAIL_WITH(NULL, error, "there is no command \"%s\". Did you mean `peaklab %s`?",
                         name, near);
    return FAIL_WITH(NULL, error, "there is no command \"%s\". `peaklab --help` lists them", name);
}
