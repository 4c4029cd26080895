#include "grader/process/isolate.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/process/process.h"

// The memory that a job shares with its parent.
struct mailbox {
    char failure[2048];
    max_align_t result[];
};

struct slot {
    pid_t pid; // 0 once the job is over
    struct mailbox *mailbox;
};

static struct mailbox *own_mailbox; // NULL unless this process is a job

// Counts the processors in the affinity mask, because a cluster pins a job to only a few of them.
int usable_processors(void) {
    const char *jobs = g_getenv("PEAKLAB_JOBS");
    guint64 chosen = 0;
    if (jobs && g_ascii_string_to_unsigned(jobs, 10, 1, CPU_SETSIZE, &chosen, NULL))
        return (int)chosen;
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)g_get_num_processors();
}

static void *result_at(const struct jobs *jobs, size_t index) {
    return (char *)jobs->results + index * jobs->result_bytes;
}

_Noreturn void isolate_give_up(const GError *error) {
    g_assert(own_mailbox);
    text_copy(own_mailbox->failure, sizeof own_mailbox->failure, error->message);
    fflush(NULL);
    _exit(0);
}

static _Noreturn void run_job(struct mailbox *mailbox, const struct jobs *jobs, size_t index) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    own_mailbox = mailbox;
    GError *error = NULL;
    if (!jobs->run(mailbox->result, index, jobs->context, &error))
        isolate_give_up(error);
    fflush(NULL);
    _exit(0);
}

static struct slot start(const struct jobs *jobs, size_t index) {
    struct mailbox *mailbox = mmap(NULL, sizeof *mailbox + jobs->result_bytes,
                                   PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (mailbox == MAP_FAILED)
        g_error("out of memory");
    memcpy(mailbox->result, result_at(jobs, index), jobs->result_bytes);
    fflush(NULL);
    const pid_t pid = fork();
    if (pid == 0)
        run_job(mailbox, jobs, index);
    if (pid < 0)
        text_format(mailbox->failure, sizeof mailbox->failure, "cannot start a worker: %s",
                    g_strerror(errno));
    return (struct slot){MAX(pid, 0), mailbox};
}

// Waits for any child to end, and returns whether it was one of the jobs in `slots`.
static bool reap(struct slot *slots, size_t count) {
    int status = 0;
    const pid_t pid = TEMP_FAILURE_RETRY(wait(&status));
    g_assert(pid > 0);
    for (struct slot *slot = slots; slot < slots + count; slot++) {
        if (slot->pid != pid)
            continue;
        slot->pid = 0;
        g_autofree char *end = process_describe_end(status);
        if (status != 0)
            text_format(slot->mailbox->failure, sizeof slot->mailbox->failure, "a worker %s", end);
        return true;
    }
    return false;
}

static void deliver(const struct jobs *jobs, size_t index, struct mailbox *mailbox) {
    memcpy(result_at(jobs, index), mailbox->result, jobs->result_bytes);
    jobs->done(result_at(jobs, index), index, jobs->context,
               mailbox->failure[0] ? mailbox->failure : NULL);
    munmap(mailbox, sizeof *mailbox + jobs->result_bytes);
}

void isolate_each(const struct jobs *jobs) {
    g_autofree struct slot *slots = g_new0(struct slot, jobs->count);
    size_t started = 0;
    int running = 0;
    for (size_t delivered = 0; delivered < jobs->count;) {
        if (delivered < started && !slots[delivered].pid) {
            deliver(jobs, delivered, slots[delivered].mailbox);
            delivered++;
        } else if (started < jobs->count && running < jobs->width) {
            slots[started] = start(jobs, started);
            running += slots[started++].pid != 0;
        } else if (reap(slots, started)) {
            running--;
            if (jobs->progress)
                jobs->progress(started - running, jobs->context);
        }
    }
}

struct lone_job {
    bool (*run)(void *result, const void *context, GError **error);
    const void *context;
};

static bool run_lone(void *result, G_GNUC_UNUSED size_t index, const void *context,
                     GError **error) {
    const struct lone_job *job = context;
    return job->run(result, job->context, error);
}

bool isolate_one(void *result, size_t result_bytes,
                 bool (*run)(void *result, const void *context, GError **error),
                 const void *context, GError **error) {
    const struct lone_job job = {run, context};
    struct slot slot = start(&(struct jobs){1, 1, result, result_bytes, &job, .run = run_lone}, 0);
    while (slot.pid)
        reap(&slot, 1);
    memcpy(result, slot.mailbox->result, result_bytes);
    const bool ok = !slot.mailbox->failure[0] || fail(error, "%s", slot.mailbox->failure);
    munmap(slot.mailbox, sizeof *slot.mailbox + result_bytes);
    return ok;
}
