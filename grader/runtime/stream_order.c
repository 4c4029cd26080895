// Keeps the order of streams with vector clocks, which leave out the work that is finished.
#include "grader/runtime/stream_order.h"

#include <math.h>

// Stands for one stream's work up to a number.
struct mark {
    struct stream *stream;
    uint64_t number;
};

// A point in the device's work: all that comes before it, and when that is done.
struct moment {
    GArray *marks; // in the order of their streams' names
    double time_s;
};

struct stream {
    uint64_t name;
    struct moment end;
    GQueue unfinished; // of stream_work, the oldest first
    uint64_t finished; // the number of its latest finished work
    bool was_refused;  // the last poll got a no
};

struct event {
    uint64_t name;
    struct event_record record;
    struct moment moment;
    bool was_refused;
};

struct stream_order {
    GHashTable *streams, *events; // by name
    GHashTable *busy;             // the set of streams that have unfinished work
    struct moment blocking_end;   // the end of all blocking streams
    double all_done_s;
    uint64_t issued, latest_finished;
};

static void clear_work(void *work) {
    g_array_unref(((struct stream_work *)work)->earlier);
}

struct stream_work *work_hold(struct stream_work *work) {
    return g_rc_box_acquire(work);
}

void work_release(struct stream_work *work) {
    g_rc_box_release_full(work, clear_work);
}

bool work_is_finished(const struct stream_work *work) {
    return work->finished_before != UINT64_MAX;
}

bool work_precedes(const struct stream_work *first, const struct stream_work *second) {
    if (first->stream == second->stream || first->finished_before <= second->number)
        return true;
    for (guint i = 0; i < second->earlier->len; i++) {
        const struct mark mark = g_array_index(second->earlier, struct mark, i);
        if (mark.stream == first->stream)
            return mark.number >= first->number;
    }
    return false;
}

static struct moment moment_new(void) {
    return (struct moment){.marks = g_array_new(false, false, sizeof(struct mark))};
}

// Adds a mark to the end of a sorted list, unless its work is finished.
static void append_mark(GArray *marks, struct mark mark) {
    struct mark *last = marks->len ? &g_array_index(marks, struct mark, marks->len - 1) : NULL;
    if (last && last->stream == mark.stream)
        last->number = MAX(last->number, mark.number);
    else if (mark.number > mark.stream->finished)
        g_array_append_val(marks, mark);
}

// Moves a moment past the `count` sorted marks. It gets a new list, because work shares the old.
static void add_marks(struct moment *moment, const struct mark *marks, guint count) {
    g_autoptr(GArray) old = moment->marks;
    const struct mark *own = (const struct mark *)old->data;
    moment->marks = moment_new().marks;
    for (guint i = 0, j = 0; i < old->len || j < count;) {
        const bool takes_own =
            j == count || (i < old->len && own[i].stream->name < marks[j].stream->name);
        append_mark(moment->marks, takes_own ? own[i++] : marks[j++]);
    }
}

static void join(struct moment *moment, const struct moment *other) {
    add_marks(moment, (const struct mark *)other->marks->data, other->marks->len);
    moment->time_s = fmax(moment->time_s, other->time_s);
}

static void free_stream(void *memory) {
    struct stream *stream = memory;
    while (stream->unfinished.length > 0)
        work_release(g_queue_pop_head(&stream->unfinished));
    g_array_unref(stream->end.marks);
    g_free(stream);
}

static void free_event(void *event) {
    g_array_unref(((struct event *)event)->moment.marks);
    g_free(event);
}

struct stream_order *order_new(void) {
    struct stream_order *order = g_new0(struct stream_order, 1);
    order->streams = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_stream);
    order->events = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_event);
    order->busy = g_hash_table_new(NULL, NULL);
    order->blocking_end = moment_new();
    return order;
}

void order_free(struct stream_order *order) {
    g_hash_table_unref(order->streams);
    g_hash_table_unref(order->events);
    g_hash_table_unref(order->busy);
    g_array_unref(order->blocking_end.marks);
    g_free(order);
}

static struct stream *stream_named(struct stream_order *order, uint64_t name) {
    struct stream *stream = g_hash_table_lookup(order->streams, &name);
    if (!stream) {
        stream = g_new(struct stream, 1);
        *stream = (struct stream){name, .end = moment_new()};
        g_hash_table_insert(order->streams, &stream->name, stream);
    }
    return stream;
}

static bool is_blocking(uint64_t stream) {
    return stream != WIRE_DEFAULT_STREAM && !(stream & WIRE_NON_BLOCKING);
}

// Returns the moment at which new work in the stream could start. The caller frees its marks.
static struct moment next_start(struct stream_order *order, uint64_t name) {
    struct moment start = stream_named(order, name)->end;
    g_array_ref(start.marks);
    if (name == WIRE_DEFAULT_STREAM)
        join(&start, &order->blocking_end);
    else if (is_blocking(name))
        join(&start, &stream_named(order, WIRE_DEFAULT_STREAM)->end);
    return start;
}

// Makes `end` the end of the stream, which takes over its marks.
static void set_end(struct stream_order *order, uint64_t name, struct moment end) {
    struct stream *stream = stream_named(order, name);
    g_array_unref(stream->end.marks);
    stream->end = end;
    if (is_blocking(name))
        join(&order->blocking_end, &end);
    order->all_done_s = fmax(order->all_done_s, end.time_s);
}

struct stream_work *order_issue(struct stream_order *order, uint64_t stream_name) {
    struct stream *stream = stream_named(order, stream_name);
    struct moment moment = next_start(order, stream_name);
    struct stream_work *work = g_rc_box_new(struct stream_work);
    *work = (struct stream_work){++order->issued, UINT64_MAX, stream,
                                 .earlier = g_array_ref(moment.marks)};
    g_queue_push_tail(&stream->unfinished, work);
    g_hash_table_add(order->busy, stream);
    add_marks(&moment, &(struct mark){stream, work->number}, 1);
    set_end(order, stream_name, moment);
    return work;
}

double order_occupy(struct stream_order *order, uint64_t stream, double from_s, double time_s) {
    struct moment moment = next_start(order, stream);
    moment.time_s = fmax(moment.time_s, from_s) + time_s;
    set_end(order, stream, moment);
    return moment.time_s;
}

void order_record(struct stream_order *order, uint64_t event_name, uint64_t stream, double now_s) {
    const double time_s = order_occupy(order, stream, now_s, 0);
    struct event *event = g_new(struct event, 1);
    *event = (struct event){event_name,
                            {time_s, order->issued, order->latest_finished},
                            .moment = stream_named(order, stream)->end};
    const GArray *marks = g_array_ref(event->moment.marks);
    for (guint i = 0; i < marks->len; i++)
        event->record.awaited =
            MAX(event->record.awaited, g_array_index(marks, struct mark, i).number);
    g_hash_table_replace(order->events, &event->name, event);
}

void order_hold(struct stream_order *order, uint64_t stream, uint64_t event_name) {
    const struct event *event = g_hash_table_lookup(order->events, &event_name);
    struct moment moment = next_start(order, stream);
    if (event)
        join(&moment, &event->moment);
    set_end(order, stream, moment);
}

static void finish(struct stream_order *order, struct mark mark) {
    GQueue *unfinished = &mark.stream->unfinished;
    for (struct stream_work *work = g_queue_peek_head(unfinished);
         work && work->number <= mark.number; work = g_queue_peek_head(unfinished)) {
        work->finished_before = order->issued + 1;
        mark.stream->finished = work->number;
        order->latest_finished = MAX(order->latest_finished, work->number);
        work_release(g_queue_pop_head(unfinished));
    }
    if (unfinished->length == 0)
        g_hash_table_remove(order->busy, mark.stream);
}

// Returns the moment that a wait for a stream or an event waits for. The caller frees its marks.
static struct moment awaited_moment(struct stream_order *order, enum wire_wait scope,
                                    uint64_t which) {
    if (scope == WIRE_WAIT_STREAM)
        return next_start(order, which);
    const struct event *event = g_hash_table_lookup(order->events, &which);
    return event ? (struct moment){g_array_ref(event->moment.marks), event->moment.time_s}
                 : moment_new();
}

double order_wait(struct stream_order *order, enum wire_wait scope, uint64_t which) {
    if (scope == WIRE_WAIT_DEVICE) {
        g_autoptr(GList) busy = g_hash_table_get_keys(order->busy);
        for (const GList *item = busy; item; item = item->next)
            finish(order, (struct mark){item->data, order->issued});
        return order->all_done_s;
    }
    const struct moment moment = awaited_moment(order, scope, which);
    for (guint i = 0; i < moment.marks->len; i++)
        finish(order, g_array_index(moment.marks, struct mark, i));
    g_array_unref(moment.marks);
    return moment.time_s;
}

static bool are_finished(const GArray *marks) {
    for (guint i = 0; i < marks->len; i++) {
        const struct mark mark = g_array_index(marks, struct mark, i);
        if (mark.number > mark.stream->finished)
            return false;
    }
    return true;
}

bool order_poll(struct stream_order *order, enum wire_wait scope, uint64_t which) {
    struct event *event = g_hash_table_lookup(order->events, &which);
    if (scope == WIRE_WAIT_DEVICE || (scope == WIRE_WAIT_EVENT && !event))
        return true;
    bool *was_refused =
        scope == WIRE_WAIT_EVENT ? &event->was_refused : &stream_named(order, which)->was_refused;
    g_autoptr(GArray) marks = awaited_moment(order, scope, which).marks;
    *was_refused = !*was_refused && !are_finished(marks);
    return !*was_refused;
}

const struct event_record *order_event(const struct stream_order *order, uint64_t event_name) {
    const struct event *event = g_hash_table_lookup(order->events, &event_name);
    return event ? &event->record : NULL;
}

bool order_event_is_finished(const struct stream_order *order, uint64_t event_name) {
    const struct event *event = g_hash_table_lookup(order->events, &event_name);
    return !event || are_finished(event->moment.marks);
}

bool order_is_idle(const struct stream_order *order) {
    return g_hash_table_size(order->busy) == 0;
}
