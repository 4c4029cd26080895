// Runs the interpreter's inner loop, and chooses which of a warp's paths runs next.
#include "grader/sim/sample/sample.h"

struct counts *counts_of(const struct warp *warp, const struct instruction *instruction) {
    return &warp->host_thread->line_counts[instruction->line];
}

bool warp_has_path(const struct warp *warp, enum path_state state) {
    for (int i = 0; i < warp->parked_count; i++)
        if (warp->parked[i].state == state)
            return true;
    return false;
}

static bool can_merge(const struct path *a, const struct path *b) {
    return a->next == b->next && a->frame == b->frame && a->state == b->state &&
           a->barrier == b->barrier;
}

bool warp_park(struct warp *warp, struct path path) {
    warp->running.lanes &= ~path.lanes;
    for (int i = 0; i < warp->parked_count; i++) {
        if (can_merge(&warp->parked[i], &path)) {
            warp->parked[i].lanes |= path.lanes;
            return false;
        }
    }
    if (path.lanes)
        warp->parked[warp->parked_count++] = path;
    return false;
}

bool warp_wait(struct warp *warp, uint32_t lanes, enum path_state state, uint8_t barrier) {
    return warp_park(warp,
                     (struct path){warp->running.next, warp->running.frame, lanes, state, barrier});
}

// The woken path is not merged with others here: pick_path does that.
void warp_wake(struct warp *warp, int parked_index, uint32_t lanes) {
    struct path *path = &warp->parked[parked_index];
    const struct path woken = {path->next, path->frame, lanes, .state = PATH_READY};
    path->lanes &= ~lanes;
    if (path->lanes)
        warp->parked[warp->parked_count++] = woken;
    else
        *path = woken;
}

static bool runs_before(const struct path *a, const struct path *b) {
    return a->frame->depth != b->frame->depth ? a->frame->depth > b->frame->depth
                                              : a->next < b->next;
}

static const struct path *find_hindmost(struct warp *warp) {
    const struct path *best = NULL;
    for (int i = 0; i < warp->parked_count; i++) {
        struct path *path = &warp->parked[i];
        if (path->state == PATH_GATHERING && path->lanes == warp->live)
            path->state = PATH_READY;
        if (path->state == PATH_READY && (!best || runs_before(path, best)))
            best = path;
    }
    return best;
}

static bool pick_path(struct warp *warp) {
    if (warp_has_path(warp, PATH_AT_EXCHANGE))
        exchanges_resolve(warp, false);
    const struct path *best = find_hindmost(warp);
    if (!best)
        return false;
    const struct sim_program *program = warp->host_thread->launch->program;
    warp->running = *best;
    warp->banks[BANK_FRAME] = best->frame->regs;
    warp->join = program->code + program->code_length;
    for (int i = warp->parked_count; i-- > 0;) {
        const struct path path = warp->parked[i];
        if (path.state != PATH_READY || path.frame != warp->running.frame)
            continue;
        if (path.next == warp->running.next) {
            warp->running.lanes |= path.lanes;
            warp->parked[i] = warp->parked[--warp->parked_count];
        } else {
            warp->join = MIN(warp->join, path.next);
        }
    }
    return true;
}

ALWAYS_INLINE uint32_t guarded_lanes(struct warp *warp, const struct instruction *instruction,
                                     uint32_t lanes) {
    const struct reg *guard = reg_of(warp, instruction->guard);
    if (guard->suspect & lanes)
        taint_check(warp, instruction, guard, lanes, "decides a branch");
    return lanes & (guard->truth ^ -(uint32_t)instruction->guard.negated);
}

// Returns the dependency-chain step at which an instruction's result is ready. Floating-point
// arithmetic takes one step, and anything else takes none. A warp issues in order, but ptxas
// chooses that order within a window, so inside a window only its inputs delay an instruction.
ALWAYS_INLINE uint64_t extend_chain(struct warp *warp, const struct instruction *instruction,
                                    uint64_t ready) {
    if (!instruction->is_arithmetic)
        return ready;
    warp->host_thread->chain_links++;
    ready = MAX(ready, warp->issue_floor) + 1;
    warp->chain_depth = MAX(warp->chain_depth, ready);
    return ready;
}

ALWAYS_INLINE void run_vector(struct warp *warp, const struct instruction *instruction,
                              uint32_t lanes) {
    struct reg *d = reg_of(warp, instruction->out[0]);
    const struct reg *a = reg_of(warp, instruction->in[0]);
    const struct reg *b = reg_of(warp, instruction->in[1]);
    const struct reg *c = reg_of(warp, instruction->in[2]);
    d->ready = extend_chain(warp, instruction, MAX(MAX(a->ready, b->ready), c->ready));
    if ((a->suspect | b->suspect | c->suspect | d->suspect) & lanes)
        taint_compute(warp, instruction, lanes);
    if (lanes == warp->live) {
        instruction->vector(d, a, b, c);
    } else {
        struct reg result;
        instruction->vector(&result, a, b, c);
        reg_blend(d, &result, instruction->out[0].form, lanes);
    }
}

ALWAYS_INLINE bool run_any(struct warp *warp, const struct instruction *instruction,
                           uint32_t lanes) {
    uint64_t ready = 0;
    for (int i = 0; i < instruction->in_count; i++)
        ready = MAX(ready, reg_of(warp, instruction->in[i])->ready);
    ready = extend_chain(warp, instruction, ready);
    for (int i = 0; i < instruction->out_count; i++)
        reg_of(warp, instruction->out[i])->ready = ready;
    if (warp->is_tainted && instruction->operation)
        taint_compute(warp, instruction, lanes);
    if (!instruction->needs_whole_warp)
        return instruction->execute(warp, instruction, lanes);
    race_join_lanes(warp, lanes);
    const bool goes_on = instruction->execute(warp, instruction, lanes);
    race_join_lanes(warp, lanes);
    return goes_on;
}

// Runs the current path until it splits, waits, ends, or catches up with another path.
VECTORIZED static void run_path(struct warp *warp) {
    struct host_thread *host_thread = warp->host_thread;
    struct tally *tallies = host_thread->tallies;
    const uint32_t present = warp->running.lanes, thread_count = lane_count(present);
    do {
        const struct instruction *instruction = warp->running.next;
        if (instruction->needs_whole_warp && present != warp->live) {
            warp_wait(warp, present, PATH_GATHERING, 0);
            return;
        }
        warp->running.next++;
        host_thread->executed += instruction->is_counted;
        warp->executed++;
        struct tally *tally = &tallies[instruction->index];
        tally->warps++;
        tally->threads += thread_count;
        if (instruction->ends_window)
            warp->issue_floor = MAX(warp->chain_depth, 1) - 1;

        uint32_t lanes = present;
        if (instruction->is_guarded) {
            lanes = guarded_lanes(warp, instruction, present);
            tally->guarded_off += thread_count - lane_count(lanes);
            if (!lanes)
                continue;
        }
        if (instruction->is_watched)
            sample_see_instruction(warp, instruction, lanes);
        if (instruction->vector)
            run_vector(warp, instruction, lanes);
        else if (!run_any(warp, instruction, lanes))
            return;
    } while (warp->running.next < warp->join);
}

void warp_run(struct warp *warp) {
    for (int i = 0; i < warp->parked_count; i++)
        if (warp->parked[i].state == PATH_ASLEEP)
            warp->parked[i].state = PATH_READY;
    while (!warp->host_thread->is_stopped && pick_path(warp)) {
        run_path(warp);
        if (warp->running.lanes)
            warp_park(warp, warp->running);
    }
}
