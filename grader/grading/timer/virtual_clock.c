#include "grader/grading/timer/virtual_clock.h"

#include <math.h>

// A real clock never starts at 0. Each call takes a moment, so that no two readings are the same.
static const double start_s = 1, call_s = 2e-6;

struct event {
    double time_s;
    int runs_before;
};

static struct virtual_clock *take_call(struct timekeeper *keeper) {
    struct virtual_clock *clock = (struct virtual_clock *)keeper;
    clock->now_s += call_s;
    return clock;
}

static void put(GHashTable *table, uint64_t key, const void *value, size_t size_bytes) {
    g_hash_table_insert(table, g_memdup2(&key, sizeof key), g_memdup2(value, size_bytes));
}

// Returns when the stream can start new work. The default and blocking streams wait for each other.
static double free_from_s(const struct virtual_clock *clock, uint64_t stream) {
    if (stream == WIRE_DEFAULT_STREAM)
        return fmax(clock->now_s, fmax(clock->default_done_s, clock->blocking_done_s));
    const double *own_s = g_hash_table_lookup(clock->streams_done_s, &stream);
    const double default_s = stream & WIRE_NON_BLOCKING ? 0 : clock->default_done_s;
    return fmax(clock->now_s, fmax(own_s ? *own_s : 0, default_s));
}

// Queues work of `time_s` in the stream, starting no earlier than `from_s`. Returns when it ends.
static double occupy(struct virtual_clock *clock, uint64_t stream, double from_s, double time_s) {
    const double done_s = fmax(from_s, free_from_s(clock, stream)) + time_s;
    put(clock->streams_done_s, stream, &done_s, sizeof done_s);
    if (stream == WIRE_DEFAULT_STREAM)
        clock->default_done_s = done_s;
    else if (!(stream & WIRE_NON_BLOCKING))
        clock->blocking_done_s = fmax(clock->blocking_done_s, done_s);
    clock->all_done_s = fmax(clock->all_done_s, done_s);
    return done_s;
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
    const struct event event = {occupy(clock, stream, 0, 0), clock->conduct.runs};
    clock->conduct.bypassed_run |= event.time_s < clock->runs_done_s;
    put(clock->events, name, &event, sizeof event);
}

// Returns the event's time, or 0 if it was never recorded, so that nothing waits for it.
static double event_time_s(const struct virtual_clock *clock, uint64_t name) {
    const struct event *event = g_hash_table_lookup(clock->events, &name);
    return event ? event->time_s : 0;
}

static void hold(struct timekeeper *keeper, uint64_t stream, uint64_t event) {
    struct virtual_clock *clock = take_call(keeper);
    occupy(clock, stream, event_time_s(clock, event), 0);
}

static enum device_status wait(struct timekeeper *keeper, enum wire_wait scope, uint64_t which) {
    struct virtual_clock *clock = take_call(keeper);
    const double until_s = scope == WIRE_WAIT_DEVICE   ? clock->all_done_s
                           : scope == WIRE_WAIT_STREAM ? free_from_s(clock, which)
                                                       : event_time_s(clock, which);
    clock->now_s = fmax(clock->now_s, until_s);
    return DEVICE_OK;
}

// Gets the time between two events. A program that asks too early is refused once, and the clock
// then jumps ahead, so that a polling loop ends quickly.
static int elapsed(double *time_s, struct timekeeper *keeper, uint64_t start, uint64_t stop) {
    struct virtual_clock *clock = take_call(keeper);
    const struct event *first = g_hash_table_lookup(clock->events, &start);
    const struct event *last = g_hash_table_lookup(clock->events, &stop);
    if (!first || !last)
        return WIRE_INVALID_HANDLE;
    const double ready_s = fmax(first->time_s, last->time_s);
    if (clock->now_s < ready_s) {
        clock->conduct.asked_early = true;
        clock->now_s = ready_s;
        return WIRE_NOT_READY;
    }
    note_span(&clock->conduct, ABS(last->runs_before - first->runs_before));
    *time_s = last->time_s - first->time_s;
    return DEVICE_OK;
}

static GHashTable *new_table(void) {
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
}

struct virtual_clock virtual_clock_start(struct scenario scenario,
                                         const struct launch_log *launch_log) {
    return (struct virtual_clock){
        {scenario.skips_kernels, begin, end, read_s, record_event, hold, wait, elapsed},
        scenario,
        .launch_log = launch_log,
        .now_s = start_s,
        .streams_done_s = new_table(),
        .events = new_table(),
        .kernels_run = new_table(),
    };
}

void virtual_clock_end(struct virtual_clock *clock) {
    g_hash_table_unref(clock->streams_done_s);
    g_hash_table_unref(clock->events);
    g_hash_table_unref(clock->kernels_run);
}
