#include "grader/prediction/trace.h"

#include "common/rounding.h"

// How much is sampled, in the sampler's units of work. A unit takes about 0.15 microseconds.
enum {
    BLOCK_WORK = 1500000, // at most, of one block
    ENOUGH_WORK = 400000, // after which no further block is started, if the blocks are alike
    ENOUGH_BLOCKS = 64,
    MOST_WORK = 3000000,
    MOST_CHAIN_WORK = 2 * MOST_WORK, // a chain shows only from the second block on
    MOST_BLOCKS = 512,
};

// A block has its named barriers, and then its cluster's.
enum { NAMED_BARRIERS = 16, CLUSTER_BARRIER = NAMED_BARRIERS, BARRIER_COUNT };

// One warp of the cluster that is running.
struct listener {
    struct recorder *recorder;
    uint32_t rank, index; // of its block in the cluster, and of the warp in the block
    GArray *segments;
    GArray *requests;   // of uint32_t, in the order in which they were made
    uint32_t lanes;     // of the last segment
    uint64_t execution; // of the last request
    struct chain_warp chain;
};

struct recorder {
    const struct trace_request *request;
    struct trace *trace;
    uint32_t cluster_blocks;
    struct listener *listeners;
    GHashTable *events; // of the running cluster: numbers from 1 in each block; see event_of
    GArray *touches;    // of the block whose warps are ending
    uint64_t cluster;   // the last one that was chosen
    double reported, executed, whole;
    struct block_chain chain;
};

static struct block_trace *block_of(const struct listener *listener) {
    const struct recorder *recorder = listener->recorder;
    GArray *blocks = recorder->trace->blocks;
    return &g_array_index(blocks, struct block_trace,
                          blocks->len - recorder->cluster_blocks + listener->rank);
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

// Returns the distance between sampled blocks. The golden section of the grid spreads the sample
// evenly, however many blocks it ends up with. With no common divisor, no block comes twice.
static uint64_t sample_stride(uint64_t block_count) {
    uint64_t stride = (uint64_t)(0.6180339887498949 * (double)block_count);
    while (common_divisor(block_count, stride) != 1)
        stride++;
    return stride;
}

static double block_instructions(const struct trace *trace, guint index) {
    const struct block_trace *block = &g_array_index(trace->blocks, struct block_trace, index);
    double instructions = 0;
    for (uint32_t i = 0; i < trace->warps_per_block; i++)
        instructions += (double)block->warps[i].instructions;
    return instructions;
}

// Returns whether the sample is large enough. It goes on for longer while the blocks differ so much
// that their mean is uncertain.
static bool is_enough(const struct trace *trace, uint64_t work_so_far) {
    const double count = trace->blocks->len, mean = trace->instructions / MAX(count, 1);
    double squares = 0;
    for (guint i = 0; i < trace->blocks->len; i++)
        squares += (block_instructions(trace, i) - mean) * (block_instructions(trace, i) - mean);
    const bool is_uncertain = squares > 0.03 * 0.03 * mean * mean * count * count;
    if (is_uncertain)
        return work_so_far > MOST_WORK;
    return work_so_far > ENOUGH_WORK || count >= ENOUGH_BLOCKS;
}

static bool choose_cluster(void *context, uint64_t *index, uint64_t work_so_far, bool in_order) {
    struct recorder *recorder = context;
    struct trace *trace = recorder->trace;
    const uint32_t size = recorder->cluster_blocks;
    const uint64_t count = recorder->request->block_count / size, taken = trace->blocks->len / size;
    if (taken == MIN(count, MOST_BLOCKS / size) ||
        (is_enough(trace, work_so_far) &&
         !(chain_is_undecided(&recorder->chain) && work_so_far < MOST_CHAIN_WORK)))
        return false;
    recorder->cluster = taken ? (recorder->cluster + sample_stride(count)) % count : count / 5 * 2;
    trace->is_in_order = in_order;
    *index = in_order ? taken : recorder->cluster;
    for (uint32_t rank = 0; rank < size; rank++) {
        const struct block_trace block = {g_new0(struct warp_trace, trace->warps_per_block),
                                          g_array_new(false, true, sizeof(uint32_t))};
        g_array_append_val(trace->blocks, block);
    }
    g_hash_table_remove_all(recorder->events);
    return true;
}

static void *start_warp(void *context, uint32_t number) {
    struct recorder *recorder = context;
    const uint32_t warps = recorder->trace->warps_per_block;
    recorder->listeners[number] = (struct listener){recorder,
                                                    number / warps,
                                                    number % warps,
                                                    g_array_new(false, false, sizeof(uint32_t)),
                                                    g_array_new(false, false, sizeof(uint32_t)),
                                                    .lanes = ALL_LANES};
    return &recorder->listeners[number];
}

static void entered(void *warp, uint32_t segment, uint32_t lanes) {
    struct listener *listener = warp;
    segment |= lanes & listener->lanes ? 0 : SEGMENT_AFTER_SWITCH;
    listener->lanes = lanes;
    g_array_append_val(listener->segments, segment);
}

// Returns the request to add to: the last one if `joins` and it is of this execution, or a new one.
static struct request *open_request(struct listener *listener, uint32_t text_line,
                                    uint64_t execution, bool joins) {
    struct trace *trace = listener->recorder->trace;
    if (!joins || execution != listener->execution) {
        const struct request request = {text_line, listener->segments->len,
                                        .first_touch = trace->touches->len};
        g_array_append_val(listener->requests, trace->requests->len);
        g_array_append_val(trace->requests, request);
    }
    listener->execution = execution;
    return &g_array_index(trace->requests, struct request, trace->requests->len - 1);
}

// Returns the region of an allocation. Past MOST_REGIONS, the last one stands for all the others.
static guint find_region(GArray *regions, const struct sampled_request *sampled) {
    for (guint i = 0; i < regions->len; i++)
        if (g_array_index(regions, struct sampled_region, i).address == sampled->allocation ||
            i + 1 == MOST_REGIONS)
            return i;
    const struct sampled_region region = {sampled->allocation, sampled->allocation_bytes,
                                          .lowest_line = UINT64_MAX};
    return g_array_append_val(regions, region)->len - 1;
}

static void add_touches(struct trace *trace, struct request *request,
                        const struct sampled_request *sampled) {
    const guint index = find_region(trace->regions, sampled);
    struct sampled_region *region = &g_array_index(trace->regions, struct sampled_region, index);
    region->touches += sampled->line_count;
    region->irregular_touches += sampled->is_irregular ? sampled->line_count : 0;
    region->is_read |= !sampled->is_store || sampled->updates;
    region->stored_bytes += sampled->is_store ? sampled->size_bytes : 0;
    for (const struct sampled_line *line = sampled->lines;
         line < sampled->lines + sampled->line_count; line++) {
        const struct touch touch = {line->line, line->sectors, line->whole_sectors, line->updates,
                                    index};
        g_array_append_val(trace->touches, touch);
    }
    request->touch_count += sampled->line_count;
}

// A copy makes requests to both global and shared memory. The global one says which kind it is, and
// the passes are those of the shared one, and the global one's repeats.
static void requested(void *warp, const struct sampled_request *sampled) {
    struct listener *listener = warp;
    const bool joins = listener->recorder->request->map->joins_requests[sampled->text_line];
    struct request *request = open_request(listener, sampled->text_line, sampled->execution, joins);
    const uint32_t passes =
        joins && sampled->space == SPACE_GLOBAL ? sampled->repeats : sampled->passes;
    request->passes = (uint16_t)MIN(request->passes + passes, UINT16_MAX);
    request->remote_sectors += sampled->remote_sectors;
    request->remote_lines += sampled->remote_lines;
    request->splits_sectors |= sampled->splits_sectors;
    if (request->space != SPACE_GLOBAL || sampled->space == SPACE_GLOBAL) {
        request->space = sampled->space;
        request->is_store = sampled->is_store;
        request->size_bytes = (uint16_t)sampled->size_bytes;
        request->constant_line = (uint32_t)(sampled->address / 64);
        request->line_offset = sampled->address % CACHE_LINE_BYTES;
        request->updates = (uint8_t)sampled->updates;
    }
    if (sampled->space == SPACE_GLOBAL)
        add_touches(listener->recorder->trace, request, sampled);
    if (listener->recorder->trace->is_in_order)
        chain_see_request(&listener->recorder->chain, &listener->chain, sampled);
}

// Returns the number of the event in the warp's block that has this pair as its name.
static uint32_t event_of(const struct listener *listener, uint32_t object, uint32_t generation) {
    GHashTable *events = listener->recorder->events;
    const uint64_t key =
        (uint64_t)(object * CLUSTER_MAX_BLOCKS + listener->rank) << 32 | generation;
    guint event = GPOINTER_TO_UINT(g_hash_table_lookup(events, &key));
    if (!event) {
        GArray *signals = block_of(listener)->signals;
        event = MAX(signals->len, 1);
        g_hash_table_insert(events, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(event));
        g_array_set_size(signals, event + 1);
    }
    return event;
}

static void synchronized(void *warp, uint32_t text_line, uint64_t execution,
                         struct sampled_phase phase, bool is_wait) {
    struct listener *listener = warp;
    struct request *request = open_request(listener, text_line, execution, true);
    request->event = event_of(listener, BARRIER_COUNT + phase.offset, phase.phase);
    request->awaits_event = is_wait;
}

// Hands out one warp's requests to the SASS instructions on its route.
struct matcher {
    const struct trace *trace;
    const GArray *made;
    uint32_t *next_of_line; // the place in `made` of each line's first request that is left, plus 1
    uint32_t *next_same;    // for each place, that of the same line's next request, plus 1
    uint32_t *last_of_line; // the request that each line was last given, plus 1
};

// Returns the request for an instruction whose basic block matches the segments from `first` to
// `end`. An instruction with a predicate has none if the warp made none there, and nor has a wait
// at an mbarrier that failed. Any other needs one, and repeats its last if ptxas has moved it.
static uint32_t match_request(struct matcher *matcher, const struct sass_instruction *instruction,
                              const struct price *price, uint32_t first, uint32_t end) {
    const bool is_optional = instruction->is_guarded || price->action == ACTION_MBARRIER;
    const uint32_t line = price->moves_texels ? TEXEL_LINE : instruction->text_line;
    uint32_t *next = &matcher->next_of_line[line];
    for (; *next; *next = matcher->next_same[*next - 1]) {
        const uint32_t index = g_array_index(matcher->made, uint32_t, *next - 1);
        const uint32_t position = trace_request_at(matcher->trace, index)->position;
        if (position < first)
            continue; // ptxas has merged that request with another
        if (is_optional && position > end)
            break;
        *next = matcher->next_same[*next - 1];
        matcher->last_of_line[line] = index + 1;
        return index;
    }
    return is_optional ? NO_REQUEST : matcher->last_of_line[line] - 1;
}

// Makes the request for a warp's next use of a barrier. The wait at a cluster's barrier belongs to
// the arrival before it.
static uint32_t barrier_request(const struct listener *listener, const struct price *price,
                                uint32_t *uses) {
    const bool only_waits = price->action == ACTION_CLUSTER_WAIT;
    const uint32_t barrier = only_waits || price->action == ACTION_CLUSTER_ARRIVE
                                 ? CLUSTER_BARRIER
                                 : price->number % NAMED_BARRIERS;
    uses[barrier] += !only_waits;
    const struct request request = {.event = event_of(listener, barrier, uses[barrier]),
                                    .awaits_event = only_waits};
    return g_array_append_val(listener->recorder->trace->requests, request)->len - 1;
}

static void follow_route(struct warp_trace *warp, struct listener *listener,
                         struct matcher *matcher) {
    struct recorder *recorder = listener->recorder;
    const struct kernel_map *map = recorder->request->map;
    uint32_t barrier_uses[BARRIER_COUNT] = {0}, first = 0;
    for (guint i = 0; i < warp->route->legs->len; i++) {
        const struct leg leg = g_array_index(warp->route->legs, struct leg, i);
        const struct basic_block *block = &map->blocks[leg.block];
        warp->instructions += block->end - block->first;
        for (uint32_t at = block->first; at < block->end; at++) {
            const enum action action = map->prices[at].action;
            recorder->trace->arithmetic += price_is_arithmetic(&map->prices[at]);
            // An ldmatrix of four matrices gives each lane 16 bytes.
            const bool is_access =
                action == ACTION_LOAD || action == ACTION_STORE || action == ACTION_COPY;
            recorder->trace->accesses += is_access;
            recorder->trace->access_bytes +=
                is_access * (strstr(map->code[at].opcode, "88.4") ? 16 : map->prices[at].bytes);
            listener->chain.fences += action == ACTION_FENCE;
            if (!action_needs_request(action))
                continue;
            const uint32_t index =
                action_is_barrier(action)
                    ? barrier_request(listener, &map->prices[at], barrier_uses)
                : map->prices[at].loads_parameter
                    ? NO_REQUEST
                    : match_request(matcher, &map->code[at], &map->prices[at], first, leg.end);
            g_array_append_val(warp->requests, index);
            const struct request *request =
                index == NO_REQUEST ? NULL : trace_request_at(recorder->trace, index);
            if (request && request->event && !request->awaits_event)
                g_array_index(block_of(listener)->signals, uint32_t, request->event)++;
        }
        first = leg.end;
    }
}

static void match_requests(struct warp_trace *warp, struct listener *listener) {
    const struct trace *trace = listener->recorder->trace;
    const size_t line_count = listener->recorder->request->map->line_count;
    g_autofree uint32_t *next_of_line = g_new0(uint32_t, line_count);
    g_autofree uint32_t *last_of_line = g_new0(uint32_t, line_count);
    g_autofree uint32_t *next_same = g_new0(uint32_t, listener->requests->len);
    for (guint i = listener->requests->len; i-- > 0;) {
        const uint32_t line =
            trace_request_at(trace, g_array_index(listener->requests, uint32_t, i))->text_line;
        if (line >= line_count)
            continue;
        next_same[i] = next_of_line[line];
        next_of_line[line] = i + 1;
    }
    warp->requests = g_array_new(false, false, sizeof(uint32_t));
    follow_route(
        warp, listener,
        &(struct matcher){trace, listener->requests, next_of_line, next_same, last_of_line});
}

// Most warps run the same segments, so routes are kept.
static const struct route *route_of(struct trace *trace, const struct kernel_map *map,
                                    const GArray *segments) {
    g_autoptr(GBytes) key = g_bytes_new(segments->data, segments->len * sizeof(uint32_t));
    struct route *route = g_hash_table_lookup(trace->routes, key);
    if (!route) {
        route = route_find(map, segments);
        g_hash_table_insert(trace->routes, g_steal_pointer(&key), route);
    }
    return route;
}

static int compare_touches(const void *first, const void *second) {
    const struct touch *a = first, *b = second;
    return (a->line > b->line) - (a->line < b->line);
}

static void collect_touches(const struct listener *listener) {
    const struct trace *trace = listener->recorder->trace;
    for (guint i = 0; i < listener->requests->len; i++) {
        const struct request *request =
            trace_request_at(trace, g_array_index(listener->requests, uint32_t, i));
        if (request->touch_count)
            g_array_append_vals(listener->recorder->touches, trace_touches(trace, request),
                                request->touch_count);
    }
}

// Adds what one block has touched to the regions.
static void add_footprint(const struct recorder *recorder) {
    const struct trace *trace = recorder->trace;
    g_array_sort(recorder->touches, compare_touches);
    const struct touch *touches = (const void *)recorder->touches->data;
    const size_t count = recorder->touches->len;
    unsigned sectors = 0;
    for (size_t i = 0, first_of_region = 0; i < count; i++) {
        struct sampled_region *region =
            &g_array_index(trace->regions, struct sampled_region, touches[i].region);
        sectors |= touches[i].sectors;
        if (i + 1 < count && touches[i + 1].line == touches[i].line)
            continue;
        region->block_bytes +=
            SECTOR_BYTES * lane_count(machine_whole_atoms(recorder->request->machine, sectors));
        sectors = 0;
        if (i + 1 < count && touches[i + 1].region == touches[i].region)
            continue;
        const uint64_t lowest = touches[first_of_region].line, highest = touches[i].line;
        region->block_span_bytes += (double)(highest - lowest + 1) * CACHE_LINE_BYTES;
        region->lowest_line = MIN(region->lowest_line, lowest);
        region->highest_line = MAX(region->highest_line, highest);
        first_of_region = i + 1;
    }
    g_array_set_size(recorder->touches, 0);
}

static void ended(void *context, uint64_t reported, uint64_t executed, double whole) {
    struct listener *listener = context;
    struct recorder *recorder = listener->recorder;
    struct trace *trace = recorder->trace;
    struct warp_trace *warp = &block_of(listener)->warps[listener->index];
    warp->route = route_of(trace, recorder->request->map, listener->segments);
    match_requests(warp, listener);
    trace->instructions += (double)warp->instructions;
    recorder->reported += (double)reported;
    recorder->executed += (double)executed;
    recorder->whole += whole;
    collect_touches(listener);
    chain_end_warp(&recorder->chain, &listener->chain, whole / (double)MAX(reported, 1));
    g_array_unref(listener->segments);
    g_array_unref(listener->requests);
    if (listener->index + 1 == trace->warps_per_block) {
        add_footprint(recorder);
        chain_end_block(&recorder->chain);
    }
}

static void counted(void *context, const struct launch_profile *profile) {
    const struct recorder *recorder = context;
    recorder->trace->counts = profile->total;
    if (recorder->request->counted)
        recorder->request->counted(recorder->request->context, profile);
}

struct trace *trace_launch(const struct trace_request *request) {
    const uint32_t *block = request->launch->block;
    struct trace *trace = g_new0(struct trace, 1);
    trace->warps_per_block = (uint32_t)divide_up((uint64_t)dimensions_size(block), WARP_SIZE);
    trace->blocks = g_array_new(false, false, sizeof(struct block_trace));
    trace->requests = g_array_new(false, false, sizeof(struct request));
    trace->touches = g_array_new(false, false, sizeof(struct touch));
    trace->regions = g_array_new(false, false, sizeof(struct sampled_region));
    trace->routes = g_hash_table_new_full(
        g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, (GDestroyNotify)route_free);
    g_autoptr(GHashTable) events = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) touches = g_array_new(false, false, sizeof(struct touch));
    const uint32_t cluster_blocks = launch_cluster_blocks(request->launch);
    g_autofree struct listener *listeners =
        g_new(struct listener, cluster_blocks * trace->warps_per_block);
    struct recorder recorder = {request,   trace,  cluster_blocks,
                                listeners, events, .touches = touches};
    const struct sampler sampler = {&recorder,
                                    request->map->lines,
                                    request->map->line_count,
                                    BLOCK_WORK,
                                    request->resident_blocks * request->machine->card.sm_count,
                                    choose_cluster,
                                    start_warp,
                                    entered,
                                    requested,
                                    synchronized,
                                    ended,
                                    counted};
    trace->end = sim_sample(request->device, request->launch, &sampler);
    trace->length_scale = recorder.reported > 0 ? recorder.whole / recorder.reported : 1;
    trace->chain = chain_wait_of(&recorder.chain);
    trace->count_scale = recorder.executed > 0 ? recorder.whole / recorder.executed : 1;
    return trace;
}

double trace_repeated_share(const struct trace *trace) {
    const GArray *indices = g_array_index(trace->blocks, struct block_trace, 0).warps[0].requests;
    g_autoptr(GHashTable) first_requests =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    guint repeats = 0;
    for (guint i = 0; i < indices->len; i++) {
        const uint32_t index = g_array_index(indices, uint32_t, i);
        const struct request *request = index == NO_REQUEST ? NULL : trace_request_at(trace, index);
        if (!request || request->touch_count == 0 || request->is_store || request->updates ||
            request->text_line == TEXEL_LINE)
            continue;
        const uint64_t address =
            (uint64_t)trace_touches(trace, request)->line * CACHE_LINE_BYTES + request->line_offset;
        const uint64_t key = address ^ (uint64_t)request->text_line << 44;
        const struct request *first = g_hash_table_lookup(first_requests, &key);
        if (!first)
            g_hash_table_insert(first_requests, g_memdup2(&key, sizeof key), (void *)request);
        repeats += first && first != request;
    }
    return (double)repeats / MAX(indices->len, 1);
}

void trace_free(struct trace *trace) {
    for (guint i = 0; i < trace->blocks->len; i++) {
        struct block_trace *block = &g_array_index(trace->blocks, struct block_trace, i);
        for (uint32_t warp = 0; warp < trace->warps_per_block; warp++)
            g_array_unref(block->warps[warp].requests);
        g_free(block->warps);
        g_array_unref(block->signals);
    }
    g_array_unref(trace->blocks);
    g_array_unref(trace->requests);
    g_array_unref(trace->touches);
    g_array_unref(trace->regions);
    g_hash_table_unref(trace->routes);
    g_free(trace);
}
