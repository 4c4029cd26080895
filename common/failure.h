// Reports a failure of the command line, the kit or the machine (exit status 2), in one GError
// domain. A mistake in a student's work is a finding, never a failure.
#ifndef COMMON_FAILURE_H
#define COMMON_FAILURE_H

#include <glib.h>
#include <stdbool.h>

// Sets `error` and returns false, so that a function can end with `return fail(error, ...)`.
G_GNUC_PRINTF(2, 3) bool fail(GError **error, const char *format, ...);

// Sets `error` and gives `value`, for a function that returns something other than a bool.
#define FAIL_WITH(value, error, ...) (fail((error), __VA_ARGS__), (value))

#endif
