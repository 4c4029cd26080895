// A command of the peaklab program: what it takes, its help, and what runs it.
#ifndef GRADER_COMMANDS_COMMAND_H
#define GRADER_COMMANDS_COMMAND_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum exit_status {
    EXIT_PASSED, // all that could be graded
    EXIT_FELL_SHORT,
    EXIT_FAILED, // the call, the kit or the machine
};

struct flag {
    const char *name;
    const char *value; // what to call it in the help; NULL if the flag takes none
    const char *help;
    char letter; // or 0
};

// Lists end with NULL.
struct arguments {
    const char *const *operands;
    const char *const *passed_on; // what follows `--`
    GHashTable *values;
};

struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details;
    const char *example;
    const struct flag *flags; // ends with {0}; may be NULL
    int least_operands, most_operands;
    bool passes_on; // otherwise what follows `--` is operands
    // An error goes with EXIT_FAILED.
    enum exit_status (*run)(const struct arguments *, GError **);
};

extern const struct command asm_command, bench_command, count_command, grade_command, hint_command,
    init_command, list_command, pack_command, reset_command, run_command, solution_command,
    watch_command, measure_command, peak_command, roofline_command, selfcheck_command;
extern const struct command class_command, new_lab_command, package_command;
extern const struct command completion_command, doctor_command, manual_command, report_command;

// In table.c. NULL ends the list.
extern const struct command *const all_commands[];
const struct command *command_named(const char *name, GError **error);

// The command's own flags, then --help, then NULL.
const struct flag *flag_at(const struct command *command, int index);

// argv[0] is the command's name.
enum exit_status command_run(const struct command *command, int argc, char **argv, GError **error);

// Each value that a flag was given, and the last of them or NULL. A flag with no value has "".
const char *const *argument_list(const struct arguments *arguments, const char *name);
const char *argument_text(const struct arguments *arguments, const char *name);
// Leaves `out` alone if the flag was not given.
bool argument_number(uint64_t *out, const struct arguments *arguments, const char *name,
                     uint64_t least, uint64_t most, GError **error);

#endif
