#include "grader/process/stall.h"

#include <glib.h>
#include <time.h>
#include <unistd.h>

// The time between checks of a child. An ordinary call of a submission ends long before the first
// check, so checking costs it nothing.
static const double look_every_s = 0.1;

// The fields of /proc/PID/stat, counted from the one after the name.
enum { STAT_STATE = 0, STAT_FIRST_TIME = 11, STAT_LAST_TIME = 14 };

// What a process and its descendants are doing.
struct activity {
    double cpu_s;
    bool is_awake; // one of them wants to run, whether or not it can
};

static double clock_s(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Returns the text of a /proc file of a process's main thread, or "" if there is no such file.
static char *read_proc(pid_t pid, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/%s", pid, pid, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

// Adds the CPU time and state of a process and its descendants to `activity`. A process that cannot
// be read counts as asleep, so that the limit still holds where there is no /proc.
static void add_activity(struct activity *activity, pid_t pid) {
    g_autofree char *stat = read_proc(pid, "stat");
    const char *name_end = g_strrstr(stat, ") ");
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", -1);
    if (g_strv_length(fields) <= STAT_LAST_TIME)
        return;
    activity->is_awake |= strchr("RDTt", fields[STAT_STATE][0]) != NULL;
    for (int i = STAT_FIRST_TIME; i <= STAT_LAST_TIME; i++)
        activity->cpu_s += g_ascii_strtod(fields[i], NULL) / (double)sysconf(_SC_CLK_TCK);
    g_autofree char *list = read_proc(pid, "children");
    g_auto(GStrv) children = g_strsplit(g_strstrip(list), " ", -1);
    for (char **child = children; *child; child++)
        add_activity(activity, (pid_t)g_ascii_strtoll(*child, NULL, 10));
}

struct time_limit time_limit_start(pid_t child, double limit_s) {
    return (struct time_limit){child, limit_s, .looked_s = clock_s(CLOCK_MONOTONIC),
                               .own_cpu_s = clock_s(CLOCK_PROCESS_CPUTIME_ID)};
}

double time_limit_pause_s(const struct time_limit *limit) {
    const double next_look_s = limit->looked_s + MIN(look_every_s, limit->left_s);
    return MAX(0, next_look_s - clock_s(CLOCK_MONOTONIC));
}

static void look(struct time_limit *limit, bool is_idle) {
    struct activity activity = {0};
    add_activity(&activity, limit->child);
    const double now_s = clock_s(CLOCK_MONOTONIC), own_cpu_s = clock_s(CLOCK_PROCESS_CPUTIME_ID);
    const double passed_s = now_s - limit->looked_s;
    // A late check means that this process stalled too, so count at most two intervals as observed.
    const double watched_s = MIN(passed_s, 2 * look_every_s);
    const double child_s = MAX(0, activity.cpu_s - limit->child_cpu_s);
    const bool has_slept = is_idle && !activity.is_awake;
    if (is_idle)
        limit->left_s -= has_slept ? watched_s : MIN(watched_s, child_s);
    else
        limit->left_s -= MIN(passed_s, child_s + own_cpu_s - limit->own_cpu_s);
    limit->stalled_s = has_slept || child_s > 0 ? 0 : limit->stalled_s + (is_idle ? watched_s : 0);
    limit->looked_s = now_s;
    limit->own_cpu_s = own_cpu_s;
    limit->child_cpu_s = activity.cpu_s;
}

bool time_limit_allows(struct time_limit *limit, bool is_idle) {
    if (time_limit_pause_s(limit) <= 0)
        look(limit, is_idle);
    return limit->left_s > 0 && !time_limit_has_stalled(limit);
}

bool time_limit_has_stalled(const struct time_limit *limit) {
    return limit->stalled_s >= STALL_LIMIT_S;
}

double time_waited_for_processor_s(pid_t pid) {
    g_autofree char *text = read_proc(pid, "schedstat");
    const char *second_field = strchr(text, ' ');
    return second_field ? 1e-9 * g_ascii_strtod(second_field, NULL) : 0;
}
