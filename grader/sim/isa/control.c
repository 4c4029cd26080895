// Implements branches, traps, sleeps, fences, activemask, and hints that have no effect here.
#include "grader/sim/decode/builder.h"
#include "grader/sim/memory/release.h"
#include "grader/sim/sample/sample.h"

// A loop that reads flags or atomics may be waiting for another thread, and must let that thread
// run. It yields after 16 iterations that change no memory, or after PATIENCE iterations that do.
enum { PATIENCE = 4096, IDLE_TURN = PATIENCE / 16, MOST_SLEEP_NS = 1000000 };

static bool is_spinning(struct warp *warp) {
    warp->restlessness += warp->has_changed_memory ? 1 : IDLE_TURN;
    if (warp->is_stalled)
        warp->restlessness = PATIENCE;
    else
        warp->cluster->stalls = 0;
    warp->has_polled = warp->has_changed_memory = warp->is_stalled = false;
    if (warp->restlessness < PATIENCE)
        return false;
    warp->restlessness = 0;
    return true;
}

static bool go_to(struct warp *warp, const struct instruction *instruction, uint32_t target,
                  uint32_t lanes) {
    const struct instruction *next = instruction - instruction->index + target;
    enum path_state state = PATH_READY;
    if (next->role == ROLE_LEAVE && !warp->running.frame->caller)
        barriers_see_leaving(warp, instruction, lanes);
    if (next <= instruction) {
        if (warp->host_thread->executed >= warp->host_thread->next_checkpoint &&
            !host_thread_checkpoint(warp, instruction))
            return false;
        const bool awaits_mbarrier = warp->is_stalled;
        if (warp->has_polled && is_spinning(warp))
            state = PATH_ASLEEP;
        const struct sample *sample = warp->host_thread->launch->sample;
        // A block that waits for one outside the sample goes on as if that one had finished.
        if (sample && sample->stops_waiting && !awaits_mbarrier && instruction->loop_exit &&
            (state == PATH_ASLEEP || instruction->ends_wait)) {
            next = instruction - instruction->index + instruction->loop_exit;
            state = PATH_READY;
        }
    }
    if (lanes != warp->running.lanes || state != PATH_READY)
        return warp_park(warp, (struct path){next, warp->running.frame, lanes, .state = state});
    warp->running.next = next;
    return true;
}

static bool execute_branch(struct warp *warp, const struct instruction *instruction,
                           uint32_t lanes) {
    if (lanes != warp->running.lanes)
        counts_of(warp, instruction)->divergent_branches++;
    return go_to(warp, instruction, instruction->targets[0], lanes);
}

static bool execute_table(struct warp *warp, const struct instruction *instruction,
                          uint32_t lanes) {
    const struct operand index = instruction->in[0];
    taint_check(warp, instruction, reg_of(warp, index), lanes, "decides a branch");
    EACH_LANE (lane, lanes)
        if (operand_get(warp, index, lane) >= instruction->target_count)
            return warp_fail(warp, instruction, lane, HAZARD_TRAP,
                             "jumps past the end of a table.");
    for (uint32_t left = lanes; left && !warp->host_thread->is_stopped;) {
        const uint32_t target = instruction->targets[operand_get(warp, index, first_lane(left))];
        uint32_t together = 0;
        EACH_LANE (lane, left)
            if (instruction->targets[operand_get(warp, index, lane)] == target)
                together |= lane_bits[lane];
        if (left == lanes && together != warp->running.lanes)
            counts_of(warp, instruction)->divergent_branches++;
        go_to(warp, instruction, target, together);
        left &= ~together;
    }
    return false;
}

static bool execute_trap(struct warp *warp, const struct instruction *instruction, uint32_t lanes) {
    return warp_fail(warp, instruction, first_lane(lanes), HAZARD_TRAP, "traps.");
}

static bool execute_sleep(struct warp *warp, const struct instruction *instruction,
                          uint32_t lanes) {
    const uint64_t time_ns = operand_get(warp, instruction->in[0], first_lane(lanes));
    warp->cycles_offset +=
        (double)MIN(time_ns, MOST_SLEEP_NS) * cycles_per_nanosecond(warp->host_thread->launch);
    warp->has_polled = true;
    return true;
}

static bool execute_active_mask(struct warp *warp, const struct instruction *instruction,
                                uint32_t lanes) {
    struct reg *result = reg_of(warp, instruction->out[0]);
    reg_fill(result, instruction->out[0].form, lanes, lanes);
    taint_clear(result, lanes);
    return true;
}

// Does nothing. That is enough for cache hints, because the simulator has no caches.
bool execute_nothing(G_GNUC_UNUSED struct warp *warp,
                     G_GNUC_UNUSED const struct instruction *instruction,
                     G_GNUC_UNUSED uint32_t lanes) {
    return true;
}

static void set_targets(struct decoder *decoder, const struct ptx_operand *labels, uint32_t count) {
    struct instruction *instruction = decoder->instruction;
    const uint32_t last = decoder->builder->function->source->instructions->len;
    instruction->targets = decoder_allocate(decoder, count * sizeof *instruction->targets);
    instruction->target_count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (labels[i].kind != PTX_LABEL || labels[i].index > last)
            refuse(decoder);
        instruction->targets[i] = labels[i].index;
    }
}

static void decode_branch(struct decoder *decoder) {
    take(decoder, "uni");
    set_targets(decoder, operand_at(decoder, 0), 1);
}

static void decode_table(struct decoder *decoder) {
    take_all(decoder, "idx uni");
    add_input(decoder, operand_at(decoder, 0), TYPE_U32);
    const struct ptx_operand *table = operand_at(decoder, 1);
    if (table->kind == PTX_TARGETS)
        set_targets(decoder, table->items, table->item_count);
    else
        refuse(decoder);
}

static void decode_sleep(struct decoder *decoder) {
    decoder->builder->program->uses_clock = true;
    take_type(decoder);
    add_input(decoder, operand_at(decoder, 0), TYPE_U32);
}

static void decode_active_mask(struct decoder *decoder) {
    take_type(decoder);
    add_output(decoder, operand_at(decoder, 0), TYPE_U32);
}

static bool execute_proxy_fence(struct warp *warp,
                                G_GNUC_UNUSED const struct instruction *instruction,
                                G_GNUC_UNUSED uint32_t lanes) {
    proxy_fence(warp->cluster->proxy);
    return true;
}

// Accesses take effect in order here, so a fence matters only to the race checks.
static bool execute_fence(struct warp *warp, const struct instruction *instruction,
                          G_GNUC_UNUSED uint32_t lanes) {
    if (instruction->has_fence)
        release_fence(warp);
    return true;
}

static void decode_fence(struct decoder *decoder) {
    const bool is_proxy = take(decoder, "proxy");
    decoder->instruction->has_fence = take(decoder, "cluster gpu gl sys") && !is_proxy;
    const bool is_only_global = take(decoder, "global");
    if (take(decoder, "async async::generic") && !is_only_global)
        decoder->instruction->execute = execute_proxy_fence;
    take_all(decoder, "sc acq_rel acquire release cta alias "
                      "shared::cta shared::cluster mbarrier_init sync_restrict::shared::cta "
                      "sync_restrict::shared::cluster");
}

// A hint's result, if it has one, is a cache policy, which the simulator ignores.
void decode_hint(struct decoder *decoder) {
    decoder->instruction->execute = execute_nothing;
    decoder->word_count = 0;
    for (uint32_t i = 0; has_operand(decoder, i); i++)
        operand_at(decoder, i);
}

static const struct {
    const char *name;
    void (*decode)(struct decoder *);
    execute_function *execute;
    enum instruction_class class;
    enum role role;
} controls[] = {
    {"bra", decode_branch, execute_branch, CLASS_BRANCH, ROLE_BRANCH},
    {"brx", decode_table, execute_table, CLASS_BRANCH, ROLE_BRANCH},
    {"trap", NULL, execute_trap, CLASS_BRANCH, ROLE_LEAVE},
    {"brkpt", NULL, execute_trap, CLASS_BRANCH, ROLE_LEAVE},
    {"nanosleep", decode_sleep, execute_sleep, CLASS_BARRIER, ROLE_EFFECT},
    {"activemask", decode_active_mask, execute_active_mask, CLASS_WARP, ROLE_COMPUTE},
    {"membar", decode_fence, execute_fence, CLASS_BARRIER, ROLE_EFFECT},
    {"fence", decode_fence, execute_fence, CLASS_BARRIER, ROLE_EFFECT},
    {"prefetch", decode_hint, execute_nothing, CLASS_MOVE, ROLE_COMPUTE},
    {"prefetchu", decode_hint, execute_nothing, CLASS_MOVE, ROLE_COMPUTE},
    {"createpolicy", decode_hint, execute_nothing, CLASS_MOVE, ROLE_COMPUTE},
    {"applypriority", decode_hint, execute_nothing, CLASS_MOVE, ROLE_COMPUTE},
    {"griddepcontrol", decode_hint, execute_nothing, CLASS_BARRIER, ROLE_EFFECT},
    {"setmaxnreg", decode_hint, execute_nothing, CLASS_MOVE, ROLE_COMPUTE},
    {"pmevent", decode_hint, execute_nothing, CLASS_MOVE, ROLE_COMPUTE},
};

bool decode_control(struct decoder *decoder) {
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++) {
        if (!is_named(decoder, controls[i].name))
            continue;
        decoder->instruction->execute = controls[i].execute;
        decoder->instruction->class = controls[i].class;
        decoder->instruction->role = controls[i].role;
        if (controls[i].decode)
            controls[i].decode(decoder);
        return true;
    }
    return false;
}

struct instruction new_jump(struct builder *builder, const struct instruction *beside) {
    return (struct instruction){
        .execute = execute_branch,
        .line = beside->line,
        .role = ROLE_BRANCH,
        .target_count = 1,
        .targets = builder_allocate(builder, sizeof(uint32_t)),
        .opcode = "bra",
        .place = beside->place,
    };
}
