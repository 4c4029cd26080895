// Random programs of streams, events and waits, against a plain graph of CUDA's rules.
#include "grader/runtime/ledger.h"

#include "common/random.h"
#include "tests/support/test.h"

enum { KEYS = 500, STEPS = 60, STREAM_COUNT = 5, EVENT_COUNT = 3 };
// The bytes in use lie across the end of a page.
enum { BASE = 4096 - 48, SPAN_BYTES = 96, MOST_BYTES = 12 };
static const uint64_t streams[STREAM_COUNT] = {WIRE_DEFAULT_STREAM, 16, 18, 21, 23};

// A program so far. Each uint64_t set has a bit for each step that is a piece of work.
struct model {
    struct stream_order *order;
    struct ledger *ledger;
    uint64_t stream_sets[STREAM_COUNT], event_sets[EVENT_COUNT], finished, issued;
    struct use {
        struct stream_work *work;
        uint64_t start, end;
        enum use_kind kind;
    } uses[STEPS];
    int races, host_races;
};

// Returns the work that new work in the stream would follow.
static uint64_t followed_by(const struct model *model, int stream) {
    uint64_t set = model->stream_sets[stream] | model->finished;
    if (stream == 0)
        return set | model->stream_sets[1] | model->stream_sets[2];
    return stream <= 2 ? set | model->stream_sets[0] : set;
}

static struct use random_use(uint64_t key) {
    const uint64_t start = BASE + random_bits(key, 3) % SPAN_BYTES;
    return (struct use){NULL, start, start + 1 + random_bits(key, 4) % MOST_BYTES,
                        random_bits(key, 5) % USE_KIND_COUNT};
}

// Returns the lowest address at which a use conflicts with any work in the set, or 0.
static uint64_t first_conflict(const struct model *model, struct use use, uint64_t set) {
    for (uint64_t address = use.start; address < use.end; address++)
        for (int i = 0; i < STEPS; i++) {
            const struct use *other = &model->uses[i];
            const bool commute = use.kind == other->kind && use.kind != USE_WRITE;
            if (set >> i & 1 && other->start <= address && address < other->end && !commute)
                return address;
        }
    return 0;
}

static void issue(struct model *model, int step, int stream, struct use use) {
    const uint64_t earlier = followed_by(model, stream);
    use.work = work_hold(order_issue(model->order, streams[stream]));
    for (int i = 0; i < step; i++)
        if (model->uses[i].work)
            CHECK_INT(work_precedes(model->uses[i].work, use.work), earlier >> i & 1);
    ledger_begin(model->ledger, use.work);
    ledger_add_range(model->ledger, use.start, use.end - use.start, use.kind);
    const uint64_t expected = first_conflict(model, use, model->issued & ~earlier);
    CHECK_INT(ledger_end(model->ledger).address, expected);
    model->races += expected != 0;
    model->uses[step] = use;
    model->issued |= UINT64_C(1) << step;
    model->stream_sets[stream] = earlier | UINT64_C(1) << step;
}

static void touch_from_host(struct model *model, struct use use) {
    const uint64_t expected = first_conflict(model, use, model->issued & ~model->finished);
    CHECK_INT(ledger_check_host(model->ledger, use.start, use.end - use.start, use.kind).address,
              expected);
    model->host_races += expected != 0;
}

static void take_step(struct model *model, int step, uint64_t key) {
    const int stream = (int)(random_bits(key, 0) % STREAM_COUNT);
    const uint64_t event = random_bits(key, 1) % EVENT_COUNT, choice = random_bits(key, 2) % 40;
    if (choice < 20) {
        issue(model, step, stream, random_use(key));
    } else if (choice < 26) {
        order_record(model->order, event, streams[stream], 0);
        model->event_sets[event] = model->stream_sets[stream] = followed_by(model, stream);
    } else if (choice < 32) {
        order_hold(model->order, streams[stream], event);
        model->stream_sets[stream] = followed_by(model, stream) | model->event_sets[event];
    } else if (choice < 35) {
        touch_from_host(model, random_use(key));
    } else if (choice < 37) {
        order_wait(model->order, WIRE_WAIT_STREAM, streams[stream]);
        model->finished = followed_by(model, stream);
    } else if (choice < 39) {
        order_wait(model->order, WIRE_WAIT_EVENT, event);
        model->finished |= model->event_sets[event];
    } else {
        order_wait(model->order, WIRE_WAIT_DEVICE, 0);
        model->finished = model->issued;
    }
    CHECK_INT(order_is_idle(model->order), model->finished == model->issued);
    CHECK_INT(order_event_is_finished(model->order, event),
              !(model->event_sets[event] & ~model->finished));
}

TEST(the_order_and_the_races_are_those_of_cudas_rules) {
    int races = 0, host_races = 0;
    for (uint64_t key = 0; key < KEYS; key++) {
        struct model model = {order_new(), .ledger = ledger_new()};
        for (int step = 0; step < STEPS; step++)
            take_step(&model, step, random_bits(key, step));
        for (int step = 0; step < STEPS; step++)
            g_clear_pointer(&model.uses[step].work, work_release);
        ledger_free(model.ledger);
        order_free(model.order);
        races += model.races;
        host_races += model.host_races;
    }
    CHECK(races > KEYS && host_races > KEYS / 2);
}

TEST(a_poll_of_unfinished_work_is_refused_once) {
    struct stream_order *order = order_new();
    CHECK(order_poll(order, WIRE_WAIT_STREAM, 21));
    order_issue(order, 21);
    order_record(order, 0, 21, 0);
    CHECK(order_poll(order, WIRE_WAIT_STREAM, WIRE_DEFAULT_STREAM));
    CHECK(!order_poll(order, WIRE_WAIT_STREAM, 21));
    CHECK(!order_poll(order, WIRE_WAIT_EVENT, 0));
    CHECK(order_poll(order, WIRE_WAIT_STREAM, 21));
    CHECK(order_poll(order, WIRE_WAIT_EVENT, 0));
    order_free(order);
}
