// Runs the clusters of a sample, one after another on one host thread.
#include "grader/sim/sample/sample.h"

enum {
    MOST_PAUSES = 1 << 12, // of one cluster that waits for others
    WORK_LIMIT = 4,        // a block is stopped at this multiple of the sampler's block_work
};

struct saved_bytes {
    uint8_t *host;
    uint32_t size_bytes;
    uint8_t bytes[ACCESS_MAX_BYTES];
};

static uint32_t segment_of(const struct sampler *sampler, const struct instruction *instruction) {
    return instruction->text_line < sampler->line_count
               ? sampler->lines[instruction->text_line].segment
               : 0;
}

// Marks the first instruction of each segment, and the tests of loops.
static void mark_watched(struct sample *sample, const struct sim_program *program) {
    loops_mark(program);
    uint32_t previous = 0;
    for (struct instruction *at = program->code; at < program->code + program->code_length; at++) {
        const uint32_t segment = segment_of(sample->sampler, at);
        at->starts_segment = segment && segment != previous;
        at->is_watched = at->starts_segment || at->is_loop_test;
        sample->has_barrier |= at->role == ROLE_BARRIER;
        previous = segment;
    }
}

void sample_see_instruction(struct warp *warp, const struct instruction *instruction,
                            uint32_t lanes) {
    const struct sample *sample = warp->host_thread->launch->sample;
    struct sampled_warp *sampled = sampled_warp_of(warp);
    if (sampled->listener && warp->executed + sampled->extra_work > sample->warp_work) {
        sampled->listener = NULL;
        sampled->reported = warp->executed;
    }
    if (sampled->listener && instruction->starts_segment)
        sample->sampler->entered(sampled->listener, segment_of(sample->sampler, instruction),
                                 lanes);
    if (!sampled->listener && instruction->is_loop_test)
        loops_see_test(warp, instruction, lanes);
}

void sample_see_phase(struct warp *warp, struct sampled_phase phase, bool is_wait) {
    const struct sample *sample = warp->host_thread->launch->sample;
    if (sample && sampled_warp_of(warp)->listener)
        sample->sampler->synchronized(sampled_warp_of(warp)->listener,
                                      warp->running.next[-1].text_line, warp->executed, phase,
                                      is_wait);
}

void sample_save_bytes(struct warp *warp, const struct access *access, uint32_t lanes) {
    // A warp that stores results has ended its wait, so its loop over tiles must not be left early.
    if (access->kind == ACCESS_STORE && lane_count(lanes) > 1)
        warp->restlessness = 0;
    const uint8_t *previous = NULL;
    EACH_LANE (lane, lanes) {
        struct saved_bytes saved = {access->host[lane], .size_bytes = access->bytes};
        copy_small(saved.bytes, saved.host, saved.size_bytes);
        if (saved.host != previous)
            g_array_append_val(warp->host_thread->launch->sample->old_bytes, saved);
        previous = saved.host;
    }
}

static void restore_bytes(const GArray *old_bytes) {
    for (guint i = old_bytes->len; i-- > 0;) {
        const struct saved_bytes *saved = &g_array_index(old_bytes, struct saved_bytes, i);
        copy_small(saved->host, saved->bytes, saved->size_bytes);
    }
}

// A work queue is a counter that a loop keeps adding to, in a grid that is resident all at once. If
// the sampled blocks had it to themselves, the first of them would do all the work. So the takers
// get turns in order: each block if the kernel has a barrier, and otherwise each warp.
bool sample_ticket(struct warp *warp, const struct access *access) {
    const struct launch *launch = warp->host_thread->launch;
    const struct instruction *instruction = access->instruction;
    if (!instruction->acquires || !instruction->is_in_loop || instruction->reads_flag ||
        access->space != SPACE_GLOBAL ||
        launch->block_count > (uint64_t)launch->sample->sampler->resident_blocks ||
        lanes_at(access, access->address[0]) != access->lanes)
        return false;
    const uint64_t block_takers = launch->sample->has_barrier ? 1 : warp->block->warp_count;
    const uint64_t turn = sampled_warp_of(warp)->tickets++ * launch->block_count * block_takers +
                          warp->block->index * block_takers + warp->index % block_takers;
    const uint64_t step = operand_get(warp, instruction->in[1], first_lane(access->lanes));
    uint64_t ticket =
        load_small(access->host[0], access->bytes) + turn * lane_count(access->lanes) * step;
    EACH_LANE (lane, access->lanes) {
        operand_set(warp, instruction->out[0], lane, ticket);
        ticket += step;
    }
    return true;
}

static void start_warps(struct sample *sample, struct cluster *cluster) {
    for (uint32_t i = 0; i < cluster->warp_count; i++) {
        void *listener = sample->sampler->start_warp(sample->sampler->context, i);
        sample->warps[i] = (struct sampled_warp){listener, listener, .loops = loops_new()};
    }
}

// Reports the end of each warp, and adds its work to `work`. Returns whether any stopped reporting.
static bool end_warps(uint64_t *work, struct sample *sample, const struct cluster *cluster) {
    bool any_stopped = false;
    for (uint32_t i = 0; i < cluster->warp_count; i++) {
        const struct sampled_warp *sampled = &sample->warps[i];
        const uint64_t executed = cluster->warps[i].executed;
        const uint64_t reported = sampled->listener ? executed : sampled->reported;
        sample->sampler->ended(sampled->first_listener, reported, executed,
                               (double)executed + sampled->skipped);
        *work += executed + sampled->extra_work;
        any_stopped |= !sampled->listener;
        g_array_unref(sampled->loops);
    }
    return any_stopped;
}

static enum sample_end run_cluster(uint64_t *work, struct launch *launch, struct cluster *cluster,
                                   uint64_t index) {
    struct sample *sample = launch->sample;
    struct host_thread *host_thread = cluster->host_thread;
    launch->budget =
        host_thread->executed + WORK_LIMIT * cluster->block_count * sample->sampler->block_work;
    sample->stops_waiting = false;
    start_warps(sample, cluster);
    cluster_start(cluster, index * cluster->block_count);
    int pauses = 0;
    while (!cluster_run(cluster) && ++pauses < MOST_PAUSES)
        sample->stops_waiting = launch->request->cooperative ||
                                (!launch->program->has_proxy_reads && !cluster->mbarriers);
    const bool has_skipped = end_warps(work, sample, cluster);
    if (host_thread->status == DEVICE_TIMEOUT || pauses == MOST_PAUSES)
        return SAMPLE_CUT_SHORT;
    // Skipping iterations spoils a warp's data, so a fault after that says nothing about the
    // kernel.
    return host_thread->is_stopped && !has_skipped ? SAMPLE_FAILED : SAMPLE_COMPLETE;
}

static enum sample_end run_clusters(struct launch *launch, struct host_thread *host_thread) {
    const struct sampler *sampler = launch->sample->sampler;
    struct cluster *cluster = cluster_new(host_thread, 0);
    if (!cluster)
        return SAMPLE_FAILED;
    launch->sample->warp_work = sampler->block_work / cluster->blocks->warp_count;
    // A work queue hands out its items by sample_ticket, whatever the order of the blocks.
    const bool in_order = launch->program->awaits_blocks ||
                          (launch->program->blocks_interact &&
                           launch->block_count > (uint64_t)sampler->resident_blocks);
    enum sample_end end = SAMPLE_COMPLETE;
    for (uint64_t index, work = 0;
         end == SAMPLE_COMPLETE && !host_thread->is_stopped &&
         sampler->choose_cluster(sampler->context, &index, work, in_order);)
        end = run_cluster(&work, launch, cluster, index);
    cluster_free(cluster);
    return end;
}

enum sample_end sample_run(struct launch *launch, const struct sampler *sampler) {
    g_autoptr(GArray) old_bytes = g_array_new(false, false, sizeof(struct saved_bytes));
    g_autoptr(GPtrArray) allocations = g_ptr_array_new();
    struct sample sample = {sampler, .old_bytes = old_bytes, .allocations = allocations};
    const struct sim_program *program = launch->program;
    launch->sample = &sample;
    mark_watched(&sample, program);
    const enum sample_end end = run_clusters(launch, host_thread_new(launch));
    for (uint32_t i = 0; i < program->code_length; i++)
        program->code[i].is_watched = false;
    restore_bytes(old_bytes);
    for (guint i = 0; i < allocations->len; i++)
        heap_release(launch->heap, allocations->pdata[i]);
    if (sampler->counted && end != SAMPLE_FAILED)
        launch_report_counts(launch, sampler->counted, sampler->context);
    launch->sample = NULL;
    return end;
}
