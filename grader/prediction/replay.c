// Each scheduler issues at most one instruction a cycle. It stays with one warp for as long as that
// can go on, and then takes the warp that can issue first.
#include "grader/prediction/replay.h"

#include <math.h>

#include "grader/prediction/sm.h"

enum {
    SHORT_WAIT_CYCLES = 24,  // after which a warp keeps its place in the order of requests
    QUEUED_CYCLES = 24,      // of work that the load/store unit or the constant cache accepts ahead
    OPERAND_READ_CYCLES = 3, // within which an instruction must read its registers
};

struct dispatcher {
    uint64_t started, ended, block_count;
    double next_start, last_end;
};

// How far a replay had come when some block ended.
struct progress {
    double time, instructions;
};

// Moves the warp to the next basic block of its route. Returns false at the route's end.
static bool start_leg(struct sm *sm, struct sm_warp *warp) {
    const GArray *legs = warp->trace->route->legs;
    if (warp->leg == legs->len)
        return false;
    const struct basic_block *block =
        &sm->map->blocks[g_array_index(legs, struct leg, warp->leg++).block];
    warp->next = block->first;
    warp->end = block->end;
    return true;
}

static void start_block(struct sm *sm, struct sm_block *block, struct dispatcher *dispatcher,
                        double now) {
    const struct trace *trace = sm->trace;
    const struct machine *machine = sm->machine;
    const uint64_t number = dispatcher->started++;
    const double launching =
        fmax(machine->block_start_cycles, machine->warp_start_cycles * trace->warps_per_block);
    const bool is_first_wave = now == 0;
    block->trace = &g_array_index(trace->blocks, struct block_trace, number % trace->blocks->len);
    block->copy = (uint32_t)(trace->is_in_order ? number : number / trace->blocks->len);
    block->end = block->start =
        fmax(dispatcher->next_start, is_first_wave ? 0 : now + machine->block_turn_cycles);
    dispatcher->next_start = block->start + launching;
    sm->usage.of_instruction[0][LIMIT_BLOCK_STARTS] += launching;
    g_free(block->events);
    block->events = g_new0(struct event, block->trace->signals->len);
    for (uint32_t i = 0; i < trace->warps_per_block; i++) {
        struct sm_warp *warp = &block->warps[i];
        *warp = (struct sm_warp){block, &block->trace->warps[i], .busy_since = block->start,
                                 .ready = block->start + machine->warp_start_cycles * i};
        if (start_leg(sm, warp))
            block->live_warps++;
        else
            warp->ready = INFINITY;
    }
    sm->has_woken = true;
}

// Returns the earliest time at which a warp can issue its next instruction.
static double issue_time(const struct sm *sm, const struct scheduler *scheduler,
                         const struct sm_warp *warp) {
    const struct price *price = &sm->map->prices[warp->next];
    double time = MAX(MAX(warp->ready, scheduler->free),
                      scheduler->units[price->unit] - sm->machine->unit_queue_cycles);
    if (price->unit == LIMIT_LOAD_STORE) {
        time = MAX(time, sm->load_store - QUEUED_CYCLES);
        time = price->may_be_global ? MAX(time, sm->memory_accepts_from) : time;
    } else if (price->unit == LIMIT_CONSTANT) {
        time = MAX(time, sm->constant - QUEUED_CYCLES);
    }
    return time;
}

// Chooses between two warps that can issue at the same time. The older block goes first, but
// requests to global memory go in the order in which their warps last ended a long wait.
static bool goes_first(const struct sm *sm, const struct sm_warp *a, const struct sm_warp *b) {
    const bool both_queue =
        sm->map->prices[a->next].may_be_global && sm->map->prices[b->next].may_be_global;
    if (a->block != b->block && !both_queue)
        return a->block->start < b->block->start;
    return a->busy_since < b->busy_since;
}

static void choose_warp(struct sm *sm, uint32_t index) {
    struct scheduler *scheduler = &sm->schedulers[index];
    struct sm_warp *last = scheduler->last;
    scheduler->chosen = NULL;
    scheduler->chosen_time = INFINITY;
    if (last && !scheduler->last_yields && last->ready <= scheduler->free &&
        issue_time(sm, scheduler, last) <= scheduler->free) {
        scheduler->chosen = last;
        scheduler->chosen_time = scheduler->free;
        return;
    }
    for (struct sm_warp *warp = &sm->warps[index]; warp < sm->warps + sm->warp_count;
         warp += SM_SCHEDULERS) {
        if (warp->ready > scheduler->chosen_time || isinf(warp->ready))
            continue;
        const double time = issue_time(sm, scheduler, warp);
        if (time < scheduler->chosen_time ||
            (time == scheduler->chosen_time && goes_first(sm, warp, scheduler->chosen))) {
            scheduler->chosen = warp;
            scheduler->chosen_time = time;
        }
    }
}

// Takes the issue slot, the register banks and the unit. Returns the time at which the instruction
// goes on, which is later than `now` if it has to wait for its registers.
static double take_units(struct sm *sm, struct scheduler *scheduler, const struct sm_warp *warp,
                         double now) {
    const struct price *price = &sm->map->prices[warp->next];
    const uint8_t *reads = price->bank_reads[warp == scheduler->last];
    double time = now;
    for (int bank = 0; bank < REGISTER_BANKS; bank++) {
        scheduler->banks[bank] = MAX(scheduler->banks[bank], now) + reads[bank];
        time = MAX(time, scheduler->banks[bank] - OPERAND_READ_CYCLES);
    }
    scheduler->free = time + price->issue_cycles;
    usage_add(&sm->usage, LIMIT_ISSUE, price->issue_cycles / SM_SCHEDULERS);
    usage_add(&sm->usage, LIMIT_REGISTER_BANKS, (price->issue_cycles + time - now) / SM_SCHEDULERS);
    if (price->action != ACTION_GROUP_PRODUCT)
        scheduler->units[price->unit] = MAX(scheduler->units[price->unit], time) + price->cycles;
    const bool is_fp16 = price->unit == LIMIT_FP16 || price->unit == UNIT_SECOND_FP16;
    const double pipes = is_fp16 && sm->machine->card.fmas_per_clock[PRECISION_FP16] > 128 ? 2 : 1;
    usage_add(&sm->usage, is_fp16 ? LIMIT_FP16 : price->unit,
              price->cycles / pipes / SM_SCHEDULERS);
    return time;
}

static void set_scoreboard(struct sm_warp *warp, uint8_t number, double time, bool is_global) {
    if (number >= SASS_SCOREBOARDS || time < warp->scoreboards[number].ready)
        return;
    warp->scoreboards[number].ready = time;
    warp->scoreboards[number].instruction = warp->next;
    warp->scoreboards[number].is_global = is_global;
}

// Returns when the scoreboards let the warp's next instruction issue, from `time` on.
static double await_scoreboards(struct sm *sm, const struct sm_warp *warp, double time) {
    EACH_LANE (number, sm->map->code[warp->next].awaited_scoreboards) {
        const double wait = warp->scoreboards[number].ready - time;
        if (wait <= 0)
            continue;
        const enum limit limit =
            warp->scoreboards[number].is_global ? LIMIT_MEMORY_LATENCY : LIMIT_DEPENDENCIES;
        sm->usage.of_instruction[warp->scoreboards[number].instruction][limit] += wait;
        time += wait;
    }
    return time;
}

// Issues the scheduler's chosen instruction. Returns false if that was the warp's last.
static bool issue(struct sm *sm, struct scheduler *scheduler) {
    struct sm_warp *warp = scheduler->chosen;
    const struct sass_instruction *instruction = &sm->map->code[warp->next];
    sm->usage.instruction = warp->next;
    const double now = take_units(sm, scheduler, warp, scheduler->chosen_time);
    double ready = now + sm->map->prices[warp->next].stall_cycles;
    usage_add(&sm->usage, LIMIT_DEPENDENCIES, fmax(ready - now - 1, 0));
    sm->instructions++;
    scheduler->last = warp;
    scheduler->last_yields = instruction->yields;
    if (sm->map->prices[warp->next].action != ACTION_NONE ||
        instruction->write_scoreboard != SASS_NO_SCOREBOARD) {
        const struct outcome outcome = sm_act(sm, warp, scheduler, now);
        set_scoreboard(warp, instruction->read_scoreboard, outcome.inputs_read, false);
        set_scoreboard(warp, instruction->write_scoreboard, outcome.result_ready,
                       outcome.is_global);
        usage_add(&sm->usage, outcome.is_global ? LIMIT_MEMORY_LATENCY : LIMIT_BARRIERS,
                  MAX(outcome.next_ready - ready, 0));
        ready = MAX(ready, outcome.next_ready);
        if (outcome.is_global)
            sm->memory_accepts_from = memory_path_accepts_from(sm->memory);
    }
    const uint32_t following = ++warp->next;
    if (following == warp->end && !start_leg(sm, warp)) {
        warp->block->end = MAX(warp->block->end, ready);
        warp->ready = INFINITY;
        warp->awaited_event = 0;
        return false;
    }
    const double unblocked = warp->next == following ? ready : ready + sm->machine->branch_cycles;
    ready = await_scoreboards(sm, warp, unblocked);
    if (ready > unblocked + SHORT_WAIT_CYCLES || warp->awaited_event)
        warp->busy_since = ready;
    warp->waiting_since = ready;
    warp->ready = warp->awaited_event ? INFINITY : ready;
    return true;
}

// Wakes the warp that has waited longest, if there is one. All warps can be left waiting where a
// trace was cut short, or where a route is wrong.
static bool break_deadlock(struct sm *sm) {
    struct sm_warp *longest = NULL;
    for (struct sm_warp *warp = sm->warps; warp < sm->warps + sm->warp_count; warp++)
        if (warp->awaited_event && (!longest || warp->waiting_since < longest->waiting_since))
            longest = warp;
    if (longest)
        sm_wake(sm, longest, longest->block->events[longest->awaited_event].time);
    return longest != NULL;
}

// When two schedulers wait for a shared unit, it takes the warp whose last long wait ended first.
static bool goes_before(const struct scheduler *a, const struct scheduler *b) {
    if (a->chosen_time != b->chosen_time || !a->chosen)
        return a->chosen_time < b->chosen_time;
    return a->chosen->busy_since < b->chosen->busy_since;
}

// Returns the scheduler that issues next, or NULL when no warp can.
static struct scheduler *next_scheduler(struct sm *sm) {
    for (uint32_t i = 0; sm->has_woken && i < SM_SCHEDULERS; i++)
        choose_warp(sm, i);
    sm->has_woken = false;
    for (;;) {
        struct scheduler *first = sm->schedulers;
        for (int i = 1; i < SM_SCHEDULERS; i++)
            if (goes_before(&sm->schedulers[i], first))
                first = &sm->schedulers[i];
        if (!first->chosen)
            return NULL;
        // Another scheduler may have filled a shared unit's queue since this one chose.
        if (issue_time(sm, first, first->chosen) <= first->chosen_time)
            return first;
        choose_warp(sm, (uint32_t)(first - sm->schedulers));
    }
}

// Runs until this many blocks have ended, or the SM has issued its most instructions.
static struct progress run(struct sm *sm, struct dispatcher *dispatcher, uint64_t until) {
    while (dispatcher->ended < until) {
        struct scheduler *scheduler = next_scheduler(sm);
        if (!scheduler && !break_deadlock(sm))
            break;
        if (!scheduler)
            continue;
        if (sm->instructions >= sm->most_instructions) {
            dispatcher->last_end = MAX(dispatcher->last_end, scheduler->chosen_time);
            break;
        }
        struct sm_block *block = scheduler->chosen->block;
        if (!issue(sm, scheduler) && --block->live_warps == 0) {
            dispatcher->ended++;
            dispatcher->last_end = MAX(dispatcher->last_end, block->end);
            if (dispatcher->started < dispatcher->block_count)
                start_block(sm, block, dispatcher, block->end);
        }
        choose_warp(sm, (uint32_t)(scheduler - sm->schedulers));
    }
    return (struct progress){fmax(dispatcher->last_end, memory_path_idle_from(sm->memory)),
                             sm->instructions};
}

// Returns the cycles for all of the SM's blocks. If only some waves are run, the rest go at the
// pace of the later ones. Blocks keep starting meanwhile, so that pace has neither a start nor an
// end in it.
static double run_and_extend(struct progress *end, struct sm *sm, struct dispatcher *dispatcher,
                             uint64_t resident, uint64_t waves) {
    const struct trace *trace = sm->trace;
    const double instructions =
        trace->instructions / trace->blocks->len * (double)dispatcher->block_count;
    if (dispatcher->block_count <= (waves + 2) * resident) {
        *end = run(sm, dispatcher, dispatcher->block_count);
        return end->time * instructions / fmax(end->instructions, 1);
    }
    const struct progress warm =
        waves < 3 ? (struct progress){0} : run(sm, dispatcher, waves / 3 * resident);
    *end = run(sm, dispatcher, waves * resident);
    const double pace = end->instructions > warm.instructions
                            ? (end->time - warm.time) / (end->instructions - warm.instructions)
                            : end->time / fmax(end->instructions, 1);
    return end->time + pace * (instructions - end->instructions);
}

struct replay replay_blocks(const struct replay_input *input, double work,
                            double most_instructions) {
    const struct machine *machine = input->machine;
    const struct kernel_map *map = input->map;
    const struct trace *trace = input->trace;
    const struct placement *placement = input->placement;
    const double block_work = (trace->instructions + trace->touches->len) / trace->blocks->len;
    const uint64_t waves =
        (uint64_t)CLAMP(work / fmax(block_work * placement->resident_blocks, 1), 1, MOST_WAVES);
    g_autofree struct sm *sm = g_new0(struct sm, 1);
    sm->machine = machine;
    sm->map = map;
    sm->trace = trace;
    sm->most_instructions = most_instructions;
    sm->usage.of_instruction = g_malloc0_n(map->code_length, sizeof *sm->usage.of_instruction);
    sm->memory = memory_path_new(machine, trace, placement, &sm->usage);
    struct dispatcher dispatcher = {.block_count = placement->sm_blocks};
    const uint64_t resident = MIN((uint64_t)placement->resident_blocks,
                                  MIN(SM_MOST_BLOCKS, SM_MOST_WARPS / trace->warps_per_block));
    for (struct sm_block *block = sm->blocks; block < sm->blocks + resident; block++) {
        block->warps = &sm->warps[sm->warp_count];
        sm->warp_count += trace->warps_per_block;
        start_block(sm, block, &dispatcher, 0);
    }
    struct progress end;
    const double cycles = run_and_extend(&end, sm, &dispatcher, resident, waves);
    const struct replay replay = {cycles * trace->length_scale, end.time,
                                  memory_path_least_cycles(sm->memory), sm->usage.of_instruction,
                                  memory_path_footprint(sm->memory)};
    for (struct sm_block *block = sm->blocks; block < sm->blocks + resident; block++)
        g_free(block->events);
    memory_path_free(sm->memory);
    return replay;
}
