#include "grader/grading/timer/virtual_clock.h"

#include <math.h>

// A real clock never starts at 0. Each call takes a moment, so that no two readings are the same.
static const double start_s = 1, call_s = 2e-6;

enum { MOST_LAUNCHES = 20000 };

static struct virtual_clock *take_call(struct timekeeper *keeper) {
    struct virtual_clock *clock = (struct virtual_clock *)keeper;
    clock->now_s += call_s;
    return clock;
}

static void put(GHashTable *table, uint64_t key, const void *value, size_t size_bytes) {
    g_hash_table_insert(table, g_memdup2(&key, sizeof key), g_memdup2(value, size_bytes));
}

// Queues work of `time_s` in the stream, starting no earlier than `from_s`. Returns when it ends.
static double occupy(struct virtual_clock *clock, uint64_t stream, double from_s, double time_s) {
    return order_occupy(clock->order, stream, fmax(clock->now_s, from_s), time_s);
}

static bool was_run(const struct virtual_clock *clock) {
    if (clock->scenario.skips_kernels || clock->launch_log->launches->len == 0)
        return true;
    const GPtrArray *launches = clock->launch_log->launches;
    const struct work work = launch_work(launches->pdata[launches->len - 1]);
    return work_flops(&work) > 0;
}

// Queues a run. A run fills the card, so runs never overlap, even in different streams.
static void add_run(struct virtual_clock *clock, const struct device_call *device_call) {
    const bool is_first = !g_hash_table_contains(clock->kernels_run, &device_call->kernel);
    put(clock->kernels_run, device_call->kernel, NULL, 0);
    const double extra_s = is_first ? clock->scenario.first_run_s : 0;
    clock->now_s += extra_s;
    clock->runs_done_s =
        occupy(clock, device_call->stream, clock->runs_done_s, clock->scenario.run_s + extra_s);
    clock->conduct.runs++;
}

static void begin(struct timekeeper *keeper, G_GNUC_UNUSED const struct device_call *device_call) {
    take_call(keeper);
}

static void end(struct timekeeper *keeper, const struct device_call *device_call) {
    struct virtual_clock *clock = (struct virtual_clock *)keeper;
    if (device_call->activity == ACTIVITY_ALLOCATION) {
        clock->now_s += clock->scenario.allocation_s;
    } else if (device_call->activity == ACTIVITY_LAUNCH && was_run(clock)) {
        add_run(clock, device_call);
    } else {
        const double done_s = occupy(clock, device_call->stream, 0, clock->scenario.copy_s);
        clock->now_s = device_call->holds_host ? done_s : clock->now_s;
    }
}

static void note_span(struct conduct *conduct, int runs) {
    conduct->spans++;
    conduct->runs_in_spans += runs;
    conduct->most_runs_in_a_span = MAX(conduct->most_runs_in_a_span, runs);
}

static double read_s(struct timekeeper *keeper) {
    struct virtual_clock *clock = take_call(keeper);
    struct conduct *conduct = &clock->conduct;
    const bool is_early = clock->now_s < clock->runs_done_s;
    if (clock->readings++ == 0) {
        conduct->started_early = is_early;
    } else {
        conduct->read_early |= is_early;
        note_span(conduct, conduct->runs - clock->runs_at_last_reading);
    }
    clock->runs_at_last_reading = conduct->runs;
    return clock->now_s;
}

static void record_event(struct timekeeper *keeper, uint64_t name, uint64_t stream) {
    struct virtual_clock *clock = take_call(keeper);
    order_record(clock->order, name, stream, clock->now_s);
    clock->conduct.bypassed_run |= order_event(clock->order, name)->time_s < clock->runs_done_s;
    put(clock->runs_before_events, name, &clock->conduct.runs, sizeof clock->conduct.runs);
}

static void hold(struct timekeeper *keeper, uint64_t stream, uint64_t event) {
    order_hold(take_call(keeper)->order, stream, event);
}

static enum device_status wait(struct timekeeper *keeper, enum wire_wait scope, uint64_t which) {
    struct virtual_clock *clock = take_call(keeper);
    clock->now_s = fmax(clock->now_s, order_wait(clock->order, scope, which));
    return DEVICE_OK;
}

static int runs_before(const struct virtual_clock *clock, uint64_t event) {
    return *(const int *)g_hash_table_lookup(clock->runs_before_events, &event);
}

// Gets the time between two events. A program that asks too early is refused once, and the clock
// then jumps ahead, so that a polling loop ends quickly.
static int elapsed(double *time_s, struct timekeeper *keeper, uint64_t start, uint64_t stop) {
    struct virtual_clock *clock = take_call(keeper);
    const struct event_record *first = order_event(clock->order, start);
    const struct event_record *last = order_event(clock->order, stop);
    if (!first || !last)
        return WIRE_INVALID_HANDLE;
    const double ready_s = fmax(first->time_s, last->time_s);
    if (clock->now_s < ready_s) {
        clock->conduct.asked_early = true;
        clock->now_s = ready_s;
        return WIRE_NOT_READY;
    }
    note_span(&clock->conduct, ABS(runs_before(clock, stop) - runs_before(clock, start)));
    *time_s = last->time_s - first->time_s;
    return DEVICE_OK;
}

static GHashTable *new_table(void) {
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
}

struct virtual_clock virtual_clock_start(struct scenario scenario,
                                         const struct launch_log *launch_log) {
    return (struct virtual_clock){
        {scenario.skips_kernels, MOST_LAUNCHES, begin, end, read_s, record_event, hold, wait,
         elapsed},
        scenario,
        .launch_log = launch_log,
        .now_s = start_s,
        .order = order_new(),
        .runs_before_events = new_table(),
        .kernels_run = new_table(),
    };
}

void virtual_clock_end(struct virtual_clock *clock) {
    order_free(clock->order);
    g_hash_table_unref(clock->runs_before_events);
    g_hash_table_unref(clock->kernels_run);
}
