// Shares a launch's blocks among host threads, so that the outcome is what one thread would get.
//
// Blocks are handed out in order. After a fault the lower ones still finish, in case one of them
// faults too. A kernel whose blocks can see each other's progress runs on one thread, which keeps
// as many blocks under way as the card could.
#include "common/occupancy.h"
#include "grader/sim/run/block.h"

enum { CHECKPOINT_INSTRUCTIONS = 1 << 14, PROGRESS_INTERVAL_US = 100000, MOST_IN_BATCH = 16 };

static struct worker *worker_new(struct launch *launch) {
    const struct sim_program *program = launch->program;
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){
        .launch = launch,
        .is_helper = launch->workers->len > 0,
        .next_checkpoint = CHECKPOINT_INSTRUCTIONS,
        .failed_block = UINT64_MAX,
        .tallies = g_new0(struct tally, program->code_length),
        .line_counts = g_new0(struct counts, program->places->len),
        .worst = g_malloc0_n(program->places->len, sizeof *worker->worst),
        .reported_kinds = g_new0(uint32_t, program->places->len),
        .hazards = g_array_new(false, false, sizeof(struct seen_hazard)),
        .text = g_string_new(""),
        .printed = g_array_new(false, false, sizeof(struct printed)),
        .touched_pages = g_array_new(false, false, sizeof(device_address)),
    };
    g_ptr_array_add(launch->workers, worker);
    return worker;
}

void worker_free(void *memory) {
    struct worker *worker = memory;
    g_free(worker->tallies);
    g_free(worker->line_counts);
    g_free(worker->worst);
    g_free(worker->reported_kinds);
    g_array_unref(worker->hazards);
    g_string_free(worker->text, true);
    g_array_unref(worker->printed);
    g_array_unref(worker->touched_pages);
    g_free(worker);
}

static uint64_t resident_limit(const struct launch *launch) {
    if (launch->request->cooperative)
        return launch->block_count;
    if (!launch->program->blocks_interact)
        return 1;
    const struct card *card = &launch->options->card;
    const uint64_t shared_bytes =
        launch->program->static_shared_bytes + launch->request->shared_bytes;
    const int blocks = occupancy_of(card, (int)launch->block_threads, 16, shared_bytes).blocks;
    return MAX(blocks * card->sm_count, 1);
}

struct schedule {
    struct worker *worker;
    uint64_t next, end; // its batch of blocks
    GPtrArray *waiting;
    struct block *spare;
};

static bool has_next_block(struct schedule *schedule) {
    struct launch *launch = schedule->worker->launch;
    if (schedule->next == schedule->end) {
        const uint64_t fair = launch->block_count / 16 / MAX(launch->options->threads, 1);
        const uint64_t batch = CLAMP(fair, 1, MOST_IN_BATCH);
        schedule->next = atomic_fetch_add(&launch->next_block, batch);
        schedule->end = schedule->next + batch;
    }
    return schedule->next < launch->end_block;
}

static bool run_or_keep(struct schedule *schedule, struct block *block) {
    if (!block_run(block))
        return false;
    schedule->worker->launch->blocks_done++;
    g_clear_pointer(&schedule->spare, block_free);
    schedule->spare = block;
    return true;
}

static void start_next_block(struct schedule *schedule) {
    struct worker *worker = schedule->worker;
    struct block *block = g_steal_pointer(&schedule->spare);
    if (!block && !(block = block_new(worker, schedule->next)))
        return;
    block_start(block, schedule->next++);
    // Starting a large block takes time, though it counts as no instruction.
    worker->next_checkpoint -= MIN(worker->next_checkpoint, (uint64_t)block->scratch_bytes >> 14);
    if (!run_or_keep(schedule, block))
        g_ptr_array_add(schedule->waiting, block);
}

static void run_waiting_blocks(struct schedule *schedule) {
    GPtrArray *waiting = schedule->waiting;
    guint kept = 0;
    for (guint i = 0; i < waiting->len; i++)
        if (!run_or_keep(schedule, waiting->pdata[i]))
            waiting->pdata[kept++] = waiting->pdata[i];
    g_ptr_array_set_size(waiting, (gint)kept);
}

// A block that waits gets another started, if there is room. One that ends may have freed others.
static void run_blocks(struct worker *worker) {
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    struct schedule schedule = {worker, .waiting = waiting};
    const uint64_t limit = resident_limit(worker->launch);
    while (waiting->len || (!worker->is_stopped && has_next_block(&schedule))) {
        const guint waiting_before = waiting->len;
        if (!worker->is_stopped && waiting->len < limit && has_next_block(&schedule))
            start_next_block(&schedule);
        if (waiting->len == waiting_before)
            run_waiting_blocks(&schedule);
    }
    g_clear_pointer(&schedule.spare, block_free);
}

static void *run_helper(void *memory) {
    struct worker *worker = memory;
    struct launch *launch = worker->launch;
    run_blocks(worker);
    g_mutex_lock(&launch->lock);
    launch->running_helpers--;
    g_cond_signal(&launch->helper_ended);
    g_mutex_unlock(&launch->lock);
    return NULL;
}

// Threads are started only once a launch has shown that it is worth them.
static void start_helpers(struct launch *launch, const struct block *block) {
    if (launch->program->blocks_interact || launch->request->cooperative)
        return;
    const uint64_t affordable = SCRATCH_LIMIT_BYTES / 4 / block->scratch_bytes;
    const uint64_t count =
        MIN(MIN(launch->block_count, affordable), (uint64_t)launch->options->threads);
    g_mutex_lock(&launch->lock);
    while (launch->workers->len < count) {
        struct worker *helper = worker_new(launch);
        helper->thread = g_thread_try_new("simulator", run_helper, helper, NULL);
        launch->running_helpers += helper->thread != NULL;
    }
    g_mutex_unlock(&launch->lock);
}

static void show_progress(struct launch *launch) {
    const struct sim_observer *observer = &launch->options->observer;
    if (g_get_monotonic_time() < launch->next_progress_us)
        return;
    if (observer->progressed && !launch->is_cancelled &&
        !observer->progressed(observer->context, &launch->program->kernel->kernel,
                              launch->blocks_done, launch->block_count))
        launch->is_cancelled = true;
    launch->next_progress_us = g_get_monotonic_time() + PROGRESS_INTERVAL_US;
}

bool worker_checkpoint(struct warp *warp, const struct instruction *instruction) {
    struct worker *worker = warp->worker;
    struct launch *launch = worker->launch;
    const uint64_t unreported = worker->executed - worker->reported;
    const uint64_t spent = atomic_fetch_add(&launch->spent, unreported) + unreported;
    worker->reported = worker->executed;
    worker->next_checkpoint = worker->executed + CHECKPOINT_INSTRUCTIONS;
    if (!worker->is_helper) {
        if (launch->workers->len == 1)
            start_helpers(launch, warp->block);
        show_progress(launch);
    }
    if (spent > launch->budget)
        return warp_fail(warp, instruction, first_lane(warp->running.lanes), HAZARD_OVER_BUDGET,
                         "is still running when the budget of instructions runs out.");
    worker->is_stopped |= launch->is_cancelled || warp->block->index >= launch->end_block;
    return !worker->is_stopped;
}

static void await_helpers(struct launch *launch) {
    for (bool have_ended = false; !have_ended;) {
        g_mutex_lock(&launch->lock);
        if (launch->running_helpers)
            g_cond_wait_until(&launch->helper_ended, &launch->lock, launch->next_progress_us);
        have_ended = launch->running_helpers == 0;
        g_mutex_unlock(&launch->lock);
        if (!have_ended)
            show_progress(launch);
    }
}

void workers_run(struct launch *launch) {
    g_mutex_init(&launch->lock);
    g_cond_init(&launch->helper_ended);
    launch->next_progress_us = g_get_monotonic_time() + PROGRESS_INTERVAL_US;
    run_blocks(worker_new(launch));
    await_helpers(launch);
    for (guint i = 0; i < launch->workers->len; i++) {
        struct worker *worker = launch->workers->pdata[i];
        g_clear_pointer(&worker->thread, g_thread_join);
        launch->spent += worker->executed - worker->reported;
        for (guint j = 0; j < worker->touched_pages->len; j++)
            heap_forget_page(launch->heap, g_array_index(worker->touched_pages, device_address, j));
    }
    g_cond_clear(&launch->helper_ended);
    g_mutex_clear(&launch->lock);
}
