// Divides a launch's blocks among host threads, with the same outcome as a single thread would get.
//
// Clusters are handed out in order. After a fault, the lower-numbered ones still finish, in case
// one of them faults too. A kernel whose blocks can see each other's progress runs on one host
// thread, which keeps as many blocks in progress as the card could.
//
// If blocks wait for each other's flags, and each ran to its end before the next one started, no
// block would ever wait or see a partial result. So the first clusters are then *staggered*.
// Cluster 0 pauses after its first load of data, while those after it get as far as they can.
// Cluster 3 pauses after its first read of a flag, so that what the flag announces may have changed
// when it goes on.
#include "common/occupancy.h"
#include "common/rounding.h"
#include "grader/sim/memory/footprint.h"
#include "grader/sim/run/block.h"

enum { CHECKPOINT_INSTRUCTIONS = 1 << 14, PROGRESS_INTERVAL_US = 100000, MOST_IN_BATCH = 16 };
enum { IDLE_ROUNDS_WHEN_STUCK = 3 };
enum { MOST_STAGGERED = 40 }; // more clusters than a warp can look back over in one step

static const enum pause pauses[] = {[0] = PAUSE_AFTER_DATA, [3] = PAUSE_AFTER_FLAG};

struct host_thread *host_thread_new(struct launch *launch) {
    const struct sim_program *program = launch->program;
    struct host_thread *host_thread = g_new(struct host_thread, 1);
    *host_thread = (struct host_thread){
        .launch = launch,
        .is_helper = launch->host_threads->len > 0,
        .next_checkpoint = CHECKPOINT_INSTRUCTIONS,
        .failed_block = UINT64_MAX,
        .tallies = g_new0(struct tally, program->code_length),
        .line_counts = g_new0(struct counts, program->places->len),
        .worst = g_malloc0_n(program->places->len, sizeof *host_thread->worst),
        .reported_kinds = g_new0(uint32_t, program->places->len),
        .hazards = g_array_new(false, false, sizeof(struct seen_hazard)),
        .text = g_string_new(""),
        .printed = g_array_new(false, false, sizeof(struct printed)),
        .touched_pages = g_array_new(false, false, sizeof(device_address)),
    };
    g_ptr_array_add(launch->host_threads, host_thread);
    return host_thread;
}

void host_thread_free(void *memory) {
    struct host_thread *host_thread = memory;
    g_free(host_thread->tallies);
    g_free(host_thread->line_counts);
    g_free(host_thread->worst);
    g_free(host_thread->reported_kinds);
    g_array_unref(host_thread->hazards);
    g_string_free(host_thread->text, true);
    g_array_unref(host_thread->printed);
    g_array_unref(host_thread->touched_pages);
    g_free(host_thread);
}

void launch_note_page(struct host_thread *host_thread, struct allocation *allocation,
                      uint64_t page) {
    if (atomic_load_explicit(&allocation->touched_pages[page], memory_order_relaxed))
        return;
    atomic_store_explicit(&allocation->touched_pages[page], true, memory_order_relaxed);
    const device_address address = allocation->address + page * PAGE_BYTES;
    g_array_append_val(host_thread->touched_pages, address);
}

// Returns how many clusters a host thread may have in progress.
static uint64_t resident_limit(const struct launch *launch) {
    if (launch->request->cooperative)
        return launch->block_count / launch->cluster_blocks;
    if (!launch->program->blocks_interact)
        return 1;
    const struct card *card = &launch->options->card;
    const uint64_t shared_bytes =
        launch->program->static_shared_bytes + launch->request->shared_bytes;
    const int blocks = occupancy_of(card, (int)launch->block_threads, 16, shared_bytes).blocks;
    return MAX((uint64_t)blocks * card->sm_count / launch->cluster_blocks, 1);
}

struct schedule {
    struct host_thread *host_thread;
    uint64_t next, end; // the range of blocks that this host thread has claimed
    GPtrArray *waiting; // of cluster
    struct cluster *spare;
    bool is_staggering;    // until the clusters that have paused are run again
    uint64_t waiting_hash; // of the waiting blocks, when the card was last full of them
    int idle_rounds;       // in a row, in which that hash stayed the same
};

static bool has_next_cluster(struct schedule *schedule) {
    struct launch *launch = schedule->host_thread->launch;
    if (schedule->next == schedule->end) {
        const uint64_t fair = launch->block_count / 16 / MAX(launch->options->threads, 1);
        const uint64_t batch = round_up(CLAMP(fair, 1, MOST_IN_BATCH), launch->cluster_blocks);
        schedule->next = atomic_fetch_add(&launch->next_block, batch);
        schedule->end = schedule->next + batch;
    }
    const struct block_range *range = launch->range;
    return schedule->next < launch->end_block &&
           (!range || schedule->next < range->first + range->count ||
            (range->may_grow && schedule->waiting->len > 0));
}

static bool run_or_keep(struct schedule *schedule, struct cluster *cluster) {
    if (!cluster_run(cluster))
        return false;
    schedule->host_thread->launch->blocks_done += cluster->block_count;
    g_clear_pointer(&schedule->spare, cluster_free);
    schedule->spare = cluster;
    return true;
}

static void start_next_cluster(struct schedule *schedule) {
    struct host_thread *host_thread = schedule->host_thread;
    struct cluster *cluster = g_steal_pointer(&schedule->spare);
    if (!cluster && !(cluster = cluster_new(host_thread, schedule->next)))
        return;
    cluster_start(cluster, schedule->next);
    const uint64_t number = schedule->next / cluster->block_count;
    const bool may_pause = schedule->is_staggering && number < G_N_ELEMENTS(pauses);
    cluster->pause = may_pause ? pauses[number] : PAUSE_NOWHERE;
    schedule->next += cluster->block_count;
    // Starting a large cluster takes time but counts no instructions, so move the checkpoint
    // earlier.
    host_thread->next_checkpoint -=
        MIN(host_thread->next_checkpoint, (uint64_t)cluster->scratch_bytes >> 14);
    if (!run_or_keep(schedule, cluster))
        g_ptr_array_add(schedule->waiting, cluster);
}

// Runs every `step`-th of the waiting clusters, starting with the first.
static void run_waiting_clusters(struct schedule *schedule, guint step) {
    GPtrArray *waiting = schedule->waiting;
    guint kept = 0;
    for (guint i = 0; i < waiting->len; i++)
        if (i % step || !run_or_keep(schedule, waiting->pdata[i]))
            waiting->pdata[kept++] = waiting->pdata[i];
    g_ptr_array_set_size(waiting, (gint)kept);
}

// Runs the staggered clusters again. The even ones go first, so that a cluster finds some of those
// before it finished and some not.
static void end_staggering(struct schedule *schedule) {
    schedule->is_staggering = false;
    run_waiting_clusters(schedule, 2);
    run_waiting_clusters(schedule, 1);
}

// Ends the launch if the card is full of blocks that spin, and nothing about them changes.
static void check_for_deadlock(struct schedule *schedule) {
    const GPtrArray *waiting = schedule->waiting;
    uint64_t hash = 0;
    for (guint i = 0; i < waiting->len; i++)
        hash += cluster_spinning_hash(waiting->pdata[i]);
    schedule->idle_rounds = hash == schedule->waiting_hash ? schedule->idle_rounds + 1 : 0;
    schedule->waiting_hash = hash;
    if (schedule->idle_rounds == IDLE_ROUNDS_WHEN_STUCK)
        cluster_fail_stuck(waiting->pdata[0], waiting->len);
}

// Runs blocks on one host thread until none is left. When a block has to wait, another is started
// if there is room. When a block ends, the waiting ones are run again, since it may have unblocked
// them. If they are many, that would use up the budget, so they wait until no more can start.
static void run_blocks(struct host_thread *host_thread) {
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    const struct launch *launch = host_thread->launch;
    struct schedule schedule = {host_thread, .waiting = waiting,
                                .is_staggering = launch->program->awaits_blocks && !launch->range};
    const uint64_t limit = resident_limit(launch);
    while (waiting->len || (!host_thread->is_stopped && has_next_cluster(&schedule))) {
        const guint waiting_before = waiting->len;
        const bool starts =
            !host_thread->is_stopped && waiting->len < limit && has_next_cluster(&schedule);
        if (starts)
            start_next_cluster(&schedule);
        const bool has_grown = waiting->len > waiting_before;
        if (schedule.is_staggering && (!has_grown || waiting->len == MIN(limit, MOST_STAGGERED)))
            end_staggering(&schedule);
        else if (!has_grown && !(starts && waiting->len > MOST_STAGGERED))
            run_waiting_clusters(&schedule, 1);
        if (waiting->len == limit && launch->program->blocks_interact && !host_thread->is_stopped &&
            has_next_cluster(&schedule))
            check_for_deadlock(&schedule);
    }
    g_clear_pointer(&schedule.spare, cluster_free);
}

static void *run_helper(void *memory) {
    struct host_thread *host_thread = memory;
    struct launch *launch = host_thread->launch;
    run_blocks(host_thread);
    g_mutex_lock(&launch->lock);
    launch->running_helpers--;
    g_cond_signal(&launch->helper_ended);
    g_mutex_unlock(&launch->lock);
    return NULL;
}

// Starts the other host threads. This happens at the first checkpoint, so that a short launch does
// not pay for them.
static void start_helpers(struct launch *launch, const struct cluster *cluster) {
    if (launch->program->blocks_interact || launch->request->cooperative || launch->sample ||
        launch->runs_alone)
        return;
    const uint64_t affordable = SCRATCH_LIMIT_BYTES / 4 / cluster->scratch_bytes;
    const uint64_t count = MIN(MIN(launch->block_count / launch->cluster_blocks, affordable),
                               (uint64_t)launch->options->threads);
    g_mutex_lock(&launch->lock);
    while (launch->host_threads->len < count) {
        struct host_thread *helper = host_thread_new(launch);
        helper->thread = g_thread_try_new("simulator", run_helper, helper, NULL);
        launch->running_helpers += helper->thread != NULL;
    }
    g_mutex_unlock(&launch->lock);
}

static void show_progress(struct launch *launch) {
    const struct sim_observer *observer = &launch->options->observer;
    if (g_get_monotonic_time() < launch->next_progress_us)
        return;
    const struct launch_progress progress = {&launch->program->kernel->kernel, launch->blocks_done,
                                             launch->block_count, launch->spent};
    if (observer->progressed && !launch->is_cancelled &&
        !observer->progressed(observer->context, &progress))
        launch->is_cancelled = true;
    launch->next_progress_us = g_get_monotonic_time() + PROGRESS_INTERVAL_US;
}

bool host_thread_checkpoint(struct warp *warp, const struct instruction *instruction) {
    struct host_thread *host_thread = warp->host_thread;
    struct launch *launch = host_thread->launch;
    const uint64_t unreported = host_thread->executed - host_thread->reported;
    const uint64_t spent = atomic_fetch_add(&launch->spent, unreported) + unreported;
    host_thread->reported = host_thread->executed;
    host_thread->next_checkpoint = host_thread->executed + CHECKPOINT_INSTRUCTIONS;
    if (!host_thread->is_helper) {
        if (launch->host_threads->len == 1)
            start_helpers(launch, warp->cluster);
        if (!launch->sample)
            show_progress(launch);
    }
    if (spent > launch->budget)
        return warp_fail(warp, instruction, first_lane(warp->running.lanes), HAZARD_OVER_BUDGET,
                         "is still running when the limit on instructions is reached.");
    host_thread->is_stopped |= launch->is_cancelled || warp->block->index >= launch->end_block;
    return !host_thread->is_stopped;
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

bool launch_restart(struct warp *warp, struct allocation *watched, uint32_t grain_bytes) {
    struct host_thread *host_thread = warp->host_thread;
    if (!host_thread->is_stopped) {
        host_thread->restart = (struct restart){true, watched, grain_bytes};
        host_thread->launch->end_block = 0;
    }
    host_thread->is_stopped = true;
    return false;
}

bool launch_run_alone(struct warp *warp) {
    struct launch *launch = warp->host_thread->launch;
    if (warp->host_thread->is_helper || launch->host_threads->len > 1)
        return launch_restart(warp, NULL, 0);
    return launch->runs_alone = true;
}

// Makes the changes that the host threads have asked for, and returns whether there are any.
static bool grant_restarts(struct launch *launch) {
    bool any = false;
    for (guint i = 0; i < launch->host_threads->len; i++) {
        const struct restart restart =
            ((struct host_thread *)launch->host_threads->pdata[i])->restart;
        any |= restart.is_wanted;
        launch->runs_alone |= restart.is_wanted && !restart.watched;
        if (restart.watched) {
            restart.watched->watcher = launch->program;
            restart.watched->grain_bytes = restart.grain_bytes;
        }
    }
    return any;
}

// Runs the launch from its start. Returns false if it has been undone, and has to run again.
static bool run_once(struct launch *launch) {
    g_ptr_array_set_size(launch->host_threads, 0);
    g_hash_table_remove_all(launch->releases);
    launch->release_count = 0;
    launch->blocks_done = launch->spent = 0;
    launch->next_block = launch->range ? launch->range->first : 0;
    launch->end_block = launch->block_count;
    run_blocks(host_thread_new(launch));
    await_helpers(launch);
    for (guint i = 0; i < launch->host_threads->len; i++) {
        struct host_thread *host_thread = launch->host_threads->pdata[i];
        g_clear_pointer(&host_thread->thread, g_thread_join);
        launch->spent += host_thread->executed - host_thread->reported;
    }
    const bool is_undone = grant_restarts(launch) && !launch->is_cancelled;
    if (!is_undone && (launch->history || launch->request->footprint)) {
        launch->footprint = footprint_collect(launch);
        footprint_report(launch->footprint, launch->request->footprint);
    }
    for (guint i = 0; i < launch->host_threads->len; i++) {
        const struct host_thread *host_thread = launch->host_threads->pdata[i];
        for (guint j = 0; j < host_thread->touched_pages->len; j++)
            heap_forget_page(launch->heap,
                             g_array_index(host_thread->touched_pages, device_address, j),
                             is_undone);
    }
    return !is_undone;
}

void host_threads_run(struct launch *launch) {
    g_mutex_init(&launch->lock);
    g_cond_init(&launch->helper_ended);
    launch->releases = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    launch->next_progress_us = g_get_monotonic_time() + PROGRESS_INTERVAL_US;
    while (!run_once(launch))
        continue;
    g_hash_table_unref(launch->releases);
    g_cond_clear(&launch->helper_ended);
    g_mutex_clear(&launch->lock);
}
