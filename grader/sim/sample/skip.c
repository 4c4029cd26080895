// Finds out how long a long loop would go on, without running it to its end.
//
// The two sides of a loop's test usually come closer by the same amount in each iteration, which
// gives the number of iterations that are left. The registers that also change by the same amount
// each time are then advanced to just before the end. The others keep their values, so the results
// are wrong afterwards, but the loops around this one still count right.
#include "grader/sim/sample/sample.h"

enum {
    // A counter that wraps round, such as the stage of a ring, must do so within this many.
    WATCHED_ITERATIONS = 9,
    LEAST_SKIPPED = 16,
    LAST_ITERATIONS = 2, // are still run, so that the loop ends by its own test
};

// What one warp has seen of one test.
struct loop {
    const struct instruction *test;
    int64_t gaps[WARP_SIZE]; // between the test's two sides, the last time
    int64_t left;            // iterations, as estimated the last time
    int watched;             // iterations in a row in which `left` went down by one
    double first_count;      // the warp's instructions at the first of them
    // For each 8 bytes of the registers: the last value, and its change in every iteration or else
    // 0.
    uint64_t *values, *steps;
};

static void clear_loop(void *memory) {
    struct loop *loop = memory;
    g_free(loop->values);
    g_free(loop->steps);
}

GArray *loops_new(void) {
    GArray *loops = g_array_new(false, true, sizeof(struct loop));
    g_array_set_clear_func(loops, clear_loop);
    return loops;
}

// Marks the integer comparison that sets the guard of a branch, if there is one after `first`.
static void mark_test(struct instruction *first, struct instruction *branch) {
    for (struct instruction *at = branch; at-- > first;) {
        if (at->out_count == 0 || at->out[0].slot != branch->guard.slot ||
            at->out[0].form != FORM_PREDICATE)
            continue;
        at->is_loop_test |= g_str_has_prefix(at->opcode, "setp.") && !type_facts[at->type].is_real;
        return;
    }
}

// Finds where a loop goes on when it ends, and whether it reads flags and writes no global memory.
static void mark_exit(const struct instruction *first, struct instruction *last) {
    bool polls = false, writes = false;
    uint32_t exit = last->is_guarded ? last->index + 1 : UINT32_MAX;
    for (const struct instruction *at = first; at <= last; at++) {
        polls |= at->reads_flag;
        writes |= (at->role == ROLE_STORE || at->role == ROLE_ATOMIC) &&
                  at->space <= SPACE_GLOBAL && !at->reads_flag;
        for (uint32_t i = 0; i < at->target_count; i++)
            if (at->targets[i] > last->index)
                exit = MIN(exit, at->targets[i]);
    }
    last->loop_exit = exit == UINT32_MAX ? last->index + 1 : exit;
    last->ends_wait = polls && !writes;
}

// The layout keeps each loop in one piece, with its one jump back at its end.
void loops_mark(const struct sim_program *program) {
    struct instruction *code = program->code;
    for (uint32_t end = 0; end < program->code_length; end++) {
        if (code[end].target_count != 1 || code[end].targets[0] > end)
            continue;
        const uint32_t first = code[end].targets[0];
        for (uint32_t i = first; i <= end; i++) {
            code[i].is_in_loop = true;
            if (code[i].is_guarded && code[i].target_count == 1 && code[i].targets[0] >= end)
                mark_test(&code[first], &code[i]);
        }
        if (code[end].is_guarded)
            mark_test(&code[first], &code[end]);
        mark_exit(&code[first], &code[end]);
    }
}

static struct loop *find_loop(GArray *loops, const struct instruction *test) {
    for (guint i = 0; i < loops->len; i++)
        if (g_array_index(loops, struct loop, i).test == test)
            return &g_array_index(loops, struct loop, i);
    g_array_append_vals(loops, &(struct loop){.test = test}, 1);
    return &g_array_index(loops, struct loop, loops->len - 1);
}

// Returns the iterations that the first lane to finish has left, or 0 if that is not known.
static int64_t estimate_left(struct loop *loop, const struct warp *warp, uint32_t lanes) {
    int64_t left = INT64_MAX;
    EACH_LANE (lane, lanes) {
        const uint64_t difference =
            operand_get(warp, loop->test->in[0], lane) - operand_get(warp, loop->test->in[1], lane);
        const bool is_narrow = type_facts[loop->test->type].bytes < 8;
        const int64_t gap = is_narrow ? (int32_t)difference : (int64_t)difference;
        const int64_t closing = (int64_t)((uint64_t)loop->gaps[lane] - (uint64_t)gap);
        left = MIN(left, closing && gap != INT64_MIN ? gap / closing : 0);
        loop->gaps[lane] = gap;
    }
    return MAX(left, 0);
}

static void watch_registers(struct loop *loop, const struct frame *frame) {
    const size_t count = (size_t)frame->function->slot_count * WARP_SIZE;
    if (!loop->values) {
        loop->values = g_new0(uint64_t, count);
        loop->steps = g_new0(uint64_t, count);
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t value = frame->regs[i / WARP_SIZE].u64[i % WARP_SIZE];
        const uint64_t step = value - loop->values[i];
        loop->steps[i] = loop->watched <= 1 || step == loop->steps[i] ? step : 0;
        loop->values[i] = value;
    }
}

void loops_see_test(struct warp *warp, const struct instruction *test, uint32_t lanes) {
    struct sampled_warp *sampled = sampled_warp_of(warp);
    struct loop *loop = find_loop(sampled->loops, test);
    const int64_t left = estimate_left(loop, warp, lanes);
    const bool is_steady = left == loop->left - 1 && left >= LEAST_SKIPPED;
    const double count = (double)warp->executed + sampled->skipped;
    loop->left = left;
    if (!is_steady || (loop->watched == 0 && left < LEAST_SKIPPED + WATCHED_ITERATIONS)) {
        loop->watched = 0;
        return;
    }
    const struct frame *frame = warp->running.frame;
    watch_registers(loop, frame);
    if (loop->watched == 0)
        loop->first_count = count;
    if (loop->watched++ < WATCHED_ITERATIONS)
        return;
    const uint64_t skipped = (uint64_t)left - LAST_ITERATIONS;
    for (size_t i = 0; i < (size_t)frame->function->slot_count * WARP_SIZE; i++)
        frame->regs[i / WARP_SIZE].u64[i % WARP_SIZE] += skipped * loop->steps[i];
    const double instructions = (double)skipped * (count - loop->first_count) / WATCHED_ITERATIONS;
    sampled->skipped += instructions;
    warp->cycles_offset += instructions * warp->host_thread->launch->pace.instruction_cycles;
    loop->watched = 0;
}
