#include "grader/toolchain/compiler_faults.h"

#include <errno.h>
#include <sys/wait.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/process/stall.h"

enum { SHELL_SIGNAL_STATUS = 128 }; // a shell exits with this plus the signal that killed its child

static const int machine_errors[] = {ENOSPC, EDQUOT, EIO, EROFS, ESTALE, EMFILE, ENFILE, EAGAIN};

// Returns the log without the lines that quote the source, whose words the student chose.
static char *without_quotations(const char *log) {
    return text_replace("(?m)^( .*|.*(#error|#warning|#pragma message|static assertion).*)$", log,
                        "");
}

// Returns whether signal `number` ended nvcc or a program that it ran. The latter shows in the exit
// status, or in a message from nvcc, gcc or the linker.
static bool was_ended_by(int number, const struct process *ended, const char *said) {
    if (WIFSIGNALED(ended->status))
        return WTERMSIG(ended->status) == number;
    g_autofree char *pattern =
        g_strdup_printf("(due to|terminated with) signal %d\\b|error: %s signal terminated", number,
                        g_strsignal(number));
    return WEXITSTATUS(ended->status) == SHELL_SIGNAL_STATUS + number ||
           text_matches(pattern, said);
}

bool compiler_met_limit(const struct process *ended, const char *log) {
    g_autofree char *said = without_quotations(log);
    return ended->timed_out || was_ended_by(SIGXCPU, ended, said) ||
           was_ended_by(SIGXFSZ, ended, said) ||
           text_matches("(time|size) limit exceeded|[Oo]ut of memory|memory exhausted|bad_alloc",
                        said);
}

bool compiler_blames_source(const char *log) {
    // The log names a submission by its bare file name, and a toolchain header by its absolute
    // path.
    return text_matches(
        "(?m)^[^/\\s].*?[(:]\\d+(\\)|:\\d+)?: (fatal )?error|cannot open source file|"
        "undefined reference to|^ptxas .*error|: Error: ",
        log);
}

bool check_compiler_was_unhindered(const struct process *ended, const char *log, GError **error) {
    if (ended->stalled)
        return fail(error, "the machine stalled: it did not let nvcc run for %d s", STALL_LIMIT_S);
    g_autofree char *said = without_quotations(log);
    for (size_t i = 0; i < G_N_ELEMENTS(machine_errors); i++)
        if (strstr(said, g_strerror(machine_errors[i])))
            return fail(error, "nvcc could not do its work: %s", g_strerror(machine_errors[i]));
    g_autofree char *withheld = limits_withheld(&ended->limits);
    if (withheld && (compiler_met_limit(ended, log) || !compiler_blames_source(log)))
        return fail(error, "nvcc failed under limits that are lower than peaklab's");
    for (int number = 1; number <= SIGSYS && !ended->timed_out; number++)
        if (signal_is_from_outside(number) && was_ended_by(number, ended, said))
            return fail(error,
                        "nvcc was killed by signal %d (%s), perhaps because the machine ran out of "
                        "memory",
                        number, g_strsignal(number));
    return true;
}
