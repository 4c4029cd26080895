// Starts and ends a program that tests the grader's verdicts.
#ifndef TESTS_VERDICTS_PROGRAM_H
#define TESTS_VERDICTS_PROGRAM_H

#include <glib.h>
#include <stdbool.h>

// Reads the flags, opens the kit and calls `run`. Returns the exit status: 0 if `run` returns true,
// 2 if there is an error, and otherwise 1.
int verdicts_main(int argc, char **argv, const GOptionEntry *flags, bool (*run)(GError **error));

#endif
