#include "grader/process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/failure.h"
#include "grader/process/stall.h"

enum { RUN_OUTPUT_LIMIT_BYTES = 64 << 20 };

char **argv_new(const char *program, const char *const *arguments) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)arguments);
    return g_strv_builder_end(builder);
}

static bool detach(int output_fd) {
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return setsid() >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
           dup2(output_fd, STDOUT_FILENO) >= 0 && dup2(output_fd, STDERR_FILENO) >= 0;
}

// Moves `fds` to descriptors 3 and up, and marks every other descriptor above 2 to close at the
// exec.
static bool pass_only(const int *fds, int count) {
    int moved[PROCESS_MAX_FDS];
    for (int i = 0; i < count; i++)
        moved[i] = fcntl(fds[i], F_DUPFD, PROCESS_FIRST_FD + PROCESS_MAX_FDS);
    g_autoptr(GDir) open_fds = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; open_fds && (name = g_dir_read_name(open_fds));) {
        const int fd = (int)g_ascii_strtoll(name, NULL, 10);
        if (fd >= PROCESS_FIRST_FD)
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    const bool listed = open_fds != NULL;
    g_clear_pointer(&open_fds, g_dir_close);
    for (int i = 0; i < count; i++)
        if (dup2(moved[i], PROCESS_FIRST_FD + i) < 0)
            return false;
    return listed;
}

// Tells the parent that the child is ready for its limits, and waits until they are set. The memory
// limit suits the new program, but this process may hold a GPU and could no longer allocate under
// it. So the limits are set at the last point where an unprivileged parent can set them.
static bool await_limits(int parent_fd) {
    int report = 0;
    return write(parent_fd, &report, sizeof report) > 0 &&
           read(parent_fd, &report, sizeof report) > 0;
}

// Replaces this process with the program, or returns with errno set.
static void execute(const struct process_options *options, const struct unprivileged_user *user,
                    int parent_fd) {
    const struct confinement *confinement = options->confinement;
    struct prepared_confinement prepared = {.program_fd = -1};
    if ((confinement && !confine_prepare(&prepared, confinement, user)) ||
        (options->folder && chdir(options->folder) != 0) || !await_limits(parent_fd) ||
        (confinement && !confine_finish(&prepared, confinement, user)))
        return;
    char **environment = options->environment ? (char **)options->environment : environ;
    if (prepared.program_fd >= 0)
        fexecve(prepared.program_fd, (char **)options->argv, environment);
    else
        execvpe(options->argv[0], (char **)options->argv, environment);
}

static void become(const struct process_options *options, const struct process *process,
                   int parent_fd) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL); // a shell leaves it ignored in a background job
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    if ((options->interactive || detach(process->output_fd)) &&
        pass_only(options->fds, options->fd_count))
        execute(options, &process->user, parent_fd);
    const int report = errno;
    _exit(write(parent_fd, &report, sizeof report) > 0 ? 127 : 126);
}

// Sets the child's limits when it is ready, and waits for its exec. Returns 0 or an errno. The
// child sends 0 when it is ready, and after that only an errno if it fails.
static int see_off(pid_t child, int child_fd, const struct process_limits *limits) {
    int report = ECHILD;
    if (read(child_fd, &report, sizeof report) <= 0 || report)
        return report;
    if (!limits_apply(child, limits) || send(child_fd, &report, sizeof report, MSG_NOSIGNAL) < 0)
        return errno;
    return read(child_fd, &report, sizeof report) < 0 ? errno : report;
}

bool process_start(struct process *out, const struct process_options *options, GError **error) {
    *out = (struct process){.output_fd = -1, .limits = options->limits};
    if (options->confinement && !unprivileged_user_open(&out->user, options->confinement, error)) {
        process_close(out);
        return false;
    }
    int ends[2];
    if ((!options->interactive && (out->output_fd = memfd_create("output", MFD_CLOEXEC)) < 0) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        fail(error, "cannot run %s: %s", options->argv[0], g_strerror(errno));
        process_close(out);
        return false;
    }
    const pid_t child = fork();
    if (child == 0)
        become(options, out, fcntl(ends[1], F_DUPFD_CLOEXEC, PROCESS_FIRST_FD + PROCESS_MAX_FDS));
    const int fork_error = errno;
    close(ends[1]);
    const int cause = child < 0 ? fork_error : see_off(child, ends[0], &options->limits);
    close(ends[0]);
    out->pid = MAX(child, 0);
    if (cause)
        process_close(out);
    return !cause || fail(error, "cannot run %s: %s", options->argv[0], g_strerror(cause));
}

static bool has_ended(pid_t pid) {
    siginfo_t ended = {0};
    return waitid(P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

// Waits until the process has ended or used up its time. Returns false if it stalled instead.
static bool await_end(pid_t pid, double timeout_s) {
    enum { PIDFD_OPEN = 434, POLL_MS = 2 }; // before Linux 5.3 there is no descriptor to wait on
    struct pollfd end = {(int)syscall(PIDFD_OPEN, pid, 0), .events = POLLIN};
    struct time_limit limit = time_limit_start(pid, timeout_s);
    while (!has_ended(pid) && time_limit_allows(&limit, true))
        poll(&end, 1, end.fd < 0 ? POLL_MS : 1 + (int)(1e3 * time_limit_pause_s(&limit)));
    if (end.fd >= 0)
        close(end.fd);
    return !time_limit_has_stalled(&limit);
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

void process_wait(struct process *process, double timeout_s) {
    if (!process->pid)
        return;
    if (timeout_s >= 0) {
        process->stalled = timeout_s > 0 && !await_end(process->pid, timeout_s);
        process->timed_out = !has_ended(process->pid);
        kill(-process->pid, SIGKILL); // not yet reaped, so its pid cannot have been reused
        kill(process->pid, SIGKILL);
    }
    struct rusage usage = {0};
    TEMP_FAILURE_RETRY(wait4(process->pid, &process->status, 0, &usage));
    process->cpu_s = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    process->pid = 0;
}

bool process_succeeded(const struct process *process) {
    return WIFEXITED(process->status) && WEXITSTATUS(process->status) == 0;
}

bool signal_is_from_outside(int number) {
    static const int signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGKILL,
                                  SIGTERM, SIGSTOP, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (signals[i] == number)
            return true;
    return false;
}

char *process_output(const struct process *process, size_t limit_bytes) {
    struct stat facts;
    const size_t size_bytes =
        fstat(process->output_fd, &facts) == 0 ? MIN((size_t)facts.st_size, limit_bytes) : 0;
    char *text = g_malloc(size_bytes + 1);
    const ssize_t read_bytes = pread(process->output_fd, text, size_bytes, 0);
    text[MAX(read_bytes, 0)] = '\0';
    return text;
}

void process_close(struct process *process) {
    process_wait(process, 0);
    unprivileged_user_close(&process->user);
    if (process->output_fd >= 0)
        close(process->output_fd);
    process->output_fd = -1;
}

char *process_run(struct process *ended, const struct process_options *options, double timeout_s,
                  GError **error) {
    if (!process_start(ended, options, error))
        return NULL;
    process_wait(ended, timeout_s);
    char *output = process_output(ended, RUN_OUTPUT_LIMIT_BYTES);
    process_close(ended);
    return output;
}

char *process_describe_end(int status) {
    if (WIFEXITED(status))
        return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    return g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(status),
                           g_strsignal(WTERMSIG(status)));
}
