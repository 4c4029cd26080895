// Sets resource limits on a child, and describes the limits that peaklab itself has inherited. If
// an inherited limit is lower than ours, the machine is to blame for it, never a submission.
#include "grader/process/process.h"

#include <glib.h>
#include <sys/resource.h>

#include "common/text.h"

// The stack size is Linux's default. The other two figures are several times what nvcc was seen to
// need.
enum { STACK_BYTES = 8 << 20, LEAST_OPEN_FILES = 64, LEAST_PROCESSES = 64 };

static const struct resource {
    int number;
    char flag; // of ulimit
    const char *name;
    const char *unit;
    bool is_cap; // true: the amount is a maximum; false: it is a minimum
} resources[] = {
    {RLIMIT_CPU, 't', "processor time", "s", true},
    {RLIMIT_FSIZE, 'f', "the size of a file", "B", true},
    {RLIMIT_AS, 'v', "memory", "B", true},
    {RLIMIT_DATA, 'd', "memory", "B", false},
    {RLIMIT_STACK, 's', "the stack", "B", false},
    {RLIMIT_NOFILE, 'n', "open files", NULL, false},
    {RLIMIT_NPROC, 'u', "processes", NULL, false},
};

// Returns how much of a resource these limits give a process, or 0 to keep the inherited limit.
static uint64_t amount_of(int resource, const struct process_limits *limits) {
    if (resource == RLIMIT_CPU)
        return limits->cpu_s;
    if (resource == RLIMIT_FSIZE)
        return limits->file_bytes;
    if (resource == RLIMIT_AS || resource == RLIMIT_DATA || !limits->memory_bytes)
        return limits->memory_bytes;
    if (resource == RLIMIT_STACK)
        return STACK_BYTES;
    return resource == RLIMIT_NOFILE ? LEAST_OPEN_FILES : LEAST_PROCESSES;
}

static bool apply(pid_t child, const struct resource *resource, uint64_t amount) {
    struct rlimit limit;
    if (prlimit(child, resource->number, NULL, &limit) != 0)
        return false;
    // Put the hard CPU limit 1 s above the soft one, whose SIGXCPU tells the parent why the child
    // ended.
    const uint64_t grace = resource->number == RLIMIT_CPU;
    if (resource->is_cap)
        limit.rlim_max = MIN(limit.rlim_max, amount + grace);
    else if (resource->number == RLIMIT_NPROC) // this limit counts all the user's processes
        amount = limit.rlim_max;
    else
        amount = MAX(amount, limit.rlim_cur);
    limit.rlim_cur = MIN(limit.rlim_max, amount);
    return prlimit(child, resource->number, &limit, NULL) == 0;
}

bool limits_apply(pid_t child, const struct process_limits *limits) {
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        const uint64_t amount = amount_of(resources[i].number, limits);
        if (amount && !apply(child, &resources[i], amount))
            return false;
    }
    return prlimit(child, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL) == 0;
}

static char *describe_lower(const struct process_limits *limits, bool is_hard) {
    GString *text = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        const struct resource *resource = &resources[i];
        struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
        getrlimit(resource->number, &limit);
        const uint64_t inherited = is_hard ? limit.rlim_max : limit.rlim_cur;
        if (inherited >= amount_of(resource->number, limits))
            continue;
        const struct short_text amount = resource->unit ? text_si((double)inherited, resource->unit)
                                                        : text_count((double)inherited);
        text_add_item(text, ", and ", "`ulimit -%c` limits %s to %s", resource->flag,
                      resource->name, amount.text);
    }
    return g_string_free(text, text->len == 0);
}

char *limits_withheld(const struct process_limits *limits) {
    return describe_lower(limits, true);
}

char *limits_in_force(const struct process_limits *needs) {
    return describe_lower(needs, false);
}
