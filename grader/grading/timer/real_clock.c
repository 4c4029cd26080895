#include "grader/grading/timer/real_clock.h"

#include <math.h>

#include "common/statistics.h"
#include "grader/gpu/gpu.h"

enum { MOST_LAUNCHES = 250 }; // which take a few seconds

struct timed_launch {
    uint64_t kernel;
    void *before, *after;
    double time_s;
};

static struct real_clock *clock_of(struct timekeeper *keeper) {
    return (struct real_clock *)keeper;
}

static void begin(struct timekeeper *keeper, const struct device_call *device_call) {
    if (device_call->activity == ACTIVITY_LAUNCH)
        gpu_record_event(&clock_of(keeper)->before, clock_of(keeper)->gpu);
}

static void end(struct timekeeper *keeper, const struct device_call *device_call) {
    struct real_clock *clock = clock_of(keeper);
    if (device_call->activity != ACTIVITY_LAUNCH)
        return;
    struct timed_launch launch = {device_call->kernel, .before = g_steal_pointer(&clock->before)};
    gpu_record_event(&launch.after, clock->gpu);
    g_array_append_val(clock->launches, launch);
}

static double read_s(G_GNUC_UNUSED struct timekeeper *keeper) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void record_event(struct timekeeper *keeper, uint64_t name, G_GNUC_UNUSED uint64_t stream) {
    struct real_clock *clock = clock_of(keeper);
    void *event = g_hash_table_lookup(clock->events, &name);
    gpu_record_event(&event, clock->gpu);
    g_hash_table_insert(clock->events, g_memdup2(&name, sizeof name), event);
}

static void hold(G_GNUC_UNUSED struct timekeeper *keeper, G_GNUC_UNUSED uint64_t stream,
                 G_GNUC_UNUSED uint64_t event) {
}

static enum device_status wait(struct timekeeper *keeper, G_GNUC_UNUSED enum wire_wait scope,
                               G_GNUC_UNUSED uint64_t which) {
    return gpu_spin(clock_of(keeper)->gpu);
}

// Gets the time between two events. The simulator has already checked that the program waits first.
static int elapsed(double *time_s, struct timekeeper *keeper, uint64_t start, uint64_t stop) {
    struct real_clock *clock = clock_of(keeper);
    void *first = g_hash_table_lookup(clock->events, &start);
    void *last = g_hash_table_lookup(clock->events, &stop);
    return first && last ? (int)gpu_time_between(time_s, clock->gpu, first, last)
                         : WIRE_INVALID_HANDLE;
}

// Returns a new clock. Its events are never freed here: they are destroyed with the GPU's context.
struct real_clock real_clock_start(struct device *gpu) {
    return (struct real_clock){
        {false, MOST_LAUNCHES, begin, end, read_s, record_event, hold, wait, elapsed},
        gpu,
        .events = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .launches = g_array_new(false, false, sizeof(struct timed_launch)),
    };
}

void real_clock_end(struct real_clock *clock) {
    g_hash_table_unref(clock->events);
    g_array_unref(clock->launches);
}

static uint64_t longest_kernel(const struct timed_launch *launches, size_t count) {
    uint64_t longest = 0;
    double longest_s = -1;
    for (size_t i = 0; i < count; i++) {
        double total_s = 0;
        for (size_t j = 0; j < count; j++)
            total_s += launches[j].kernel == launches[i].kernel ? launches[j].time_s : 0;
        if (total_s > longest_s) {
            longest = launches[i].kernel;
            longest_s = total_s;
        }
    }
    return longest;
}

bool real_clock_run_times(struct run_times *out, struct real_clock *clock) {
    struct timed_launch *launches = (struct timed_launch *)clock->launches->data;
    const size_t count = clock->launches->len;
    for (struct timed_launch *launch = launches; launch < launches + count; launch++)
        if (gpu_time_between(&launch->time_s, clock->gpu, launch->before, launch->after))
            return false;
    const uint64_t kernel = longest_kernel(launches, count);
    g_autoptr(GArray) times_s = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < count; i++)
        if (launches[i].kernel == kernel)
            g_array_append_val(times_s, launches[i].time_s);
    if (times_s->len == 0)
        return false;
    if (times_s->len > 1)
        g_array_remove_index(times_s, 0);
    *out = (struct run_times){
        INFINITY, .median_s = estimate_median((double *)times_s->data, times_s->len).median};
    for (guint i = 0; i < times_s->len; i++) {
        out->least_s = fmin(out->least_s, g_array_index(times_s, double, i));
        out->mean_s += g_array_index(times_s, double, i) / times_s->len;
    }
    return true;
}
