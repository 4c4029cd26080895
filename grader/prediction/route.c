// The search is dynamic programming over pairs of a position in the segments and a basic block.
#include "grader/prediction/route.h"

// What each kind of step adds to a route's cost. An instruction adds 1.
enum {
    COST_SWITCH = 50,    // going to the other side of a divergent branch
    COST_UNUSED = 1000,  // a marker in the SASS for a segment that the warp did not run
    COST_SKIPPED = 3000, // a segment that no block is found for
    COST_JUMP = 20000,   // going on from a block that no edge leads to
    BEAM = 7000,         // a route that costs this much more than the best is given up
};

#define NO_NODE UINT32_MAX

// A route that has matched `position` segments, and is about to run `block`.
struct node {
    uint64_t cost;
    uint32_t block, position;
    uint32_t previous;
    uint32_t next_at_position;
    bool previous_ran; // the previous node's block was run on the way here
};

struct search {
    const struct kernel_map *map;
    const uint32_t *segments;
    uint32_t length;
    GArray *nodes;
    uint32_t *first_at_position;
    uint32_t *best_of_block; // the best node at the current position, if it is at that position
    uint32_t position;
    GArray *pending;  // nodes at the current position that have not been extended
    GArray **holders; // for each segment, the blocks that run it
    uint32_t *left;   // for each segment, the quota that the current block has left
};

static struct node *node_at(const struct search *search, uint32_t index) {
    return &g_array_index(search->nodes, struct node, index);
}

static uint32_t segment_at(const struct search *search, uint32_t position) {
    return search->segments[position] & ~SEGMENT_AFTER_SWITCH;
}

static bool is_beaten(const struct search *search, const struct node *node) {
    const uint32_t rival = search->best_of_block[node->block];
    return rival != NO_NODE && node_at(search, rival)->position == node->position &&
           node_at(search, rival)->cost <= node->cost;
}

static void enter(struct search *search, uint32_t index) {
    search->best_of_block[node_at(search, index)->block] = index;
    g_array_append_val(search->pending, index);
}

static void add_node(struct search *search, struct node node) {
    const uint32_t index = search->nodes->len;
    if (node.position == search->position && is_beaten(search, &node))
        return;
    node.next_at_position = search->first_at_position[node.position];
    g_array_append_val(search->nodes, node);
    if (node.position == search->position)
        enter(search, index);
    else
        search->first_at_position[node.position] = index;
}

// Matches as many segments as the block's quotas allow. Returns the position after them, and adds
// the cost of running the block.
static uint32_t run_block(uint64_t *cost, const struct search *search, uint32_t index) {
    const struct basic_block *block = &search->map->blocks[index];
    const struct quota *quotas = (const void *)search->map->quotas[index]->data;
    const guint quota_count = search->map->quotas[index]->len;
    uint32_t end = search->position;
    for (guint i = 0; i < quota_count; i++)
        search->left[quotas[i].segment] = quotas[i].most;
    for (; end < search->length && search->left[segment_at(search, end)] > 0; end++)
        search->left[segment_at(search, end)]--;
    // However long a block is, running it must cost less than skipping the segments that it
    // matches.
    *cost +=
        MIN(block->end - block->first, (uint64_t)COST_SKIPPED / 2 * MAX(end - search->position, 1));
    for (guint i = 0; i < quota_count; i++) {
        const uint32_t used = quotas[i].most - search->left[quotas[i].segment];
        *cost += used < quotas[i].least ? (uint64_t)COST_UNUSED * (quotas[i].least - used) : 0;
        search->left[quotas[i].segment] = 0;
    }
    return end;
}

static void extend(struct search *search, uint32_t index, uint64_t best_cost) {
    const struct node node = *node_at(search, index);
    if (search->position < search->length && node.cost < best_cost + COST_UNUSED)
        add_node(search, (struct node){node.cost + COST_SKIPPED, node.block, node.position + 1,
                                       .previous = index});
    if (node.block == search->map->block_count)
        return;
    const struct basic_block *block = &search->map->blocks[node.block];
    uint64_t cost = node.cost;
    const uint32_t end = run_block(&cost, search, node.block);
    if (end == search->position && cost > best_cost + BEAM)
        return;
    for (guint i = 0; i < block->successor_count; i++)
        add_node(search,
                 (struct node){cost, block->successors[i], end, index, .previous_ran = true});
}

static void add_jumps(struct search *search, uint32_t from) {
    const GArray *holders = search->holders[segment_at(search, search->position)];
    const bool is_switch = search->segments[search->position] & SEGMENT_AFTER_SWITCH;
    const uint64_t cost = node_at(search, from)->cost + (is_switch ? COST_SWITCH : COST_JUMP);
    for (guint i = 0; holders && i < holders->len; i++)
        add_node(search, (struct node){cost, g_array_index(holders, uint32_t, i), search->position,
                                       .previous = from});
}

// Extends all the routes that have reached the current position, and returns the best of them.
static uint32_t search_position(struct search *search) {
    uint32_t best = search->first_at_position[search->position];
    for (uint32_t i = best; i != NO_NODE; i = node_at(search, i)->next_at_position)
        if (node_at(search, i)->cost < node_at(search, best)->cost)
            best = i;
    const uint64_t best_cost = node_at(search, best)->cost;
    g_array_set_size(search->pending, 0);
    for (uint32_t i = search->first_at_position[search->position]; i != NO_NODE;
         i = node_at(search, i)->next_at_position)
        if (node_at(search, i)->cost <= best_cost + BEAM && !is_beaten(search, node_at(search, i)))
            enter(search, i);
    if (search->position < search->length)
        add_jumps(search, best);
    for (guint i = 0; i < search->pending->len; i++) {
        const uint32_t index = g_array_index(search->pending, uint32_t, i);
        if (search->best_of_block[node_at(search, index)->block] == index)
            extend(search, index, best_cost);
    }
    return best;
}

static struct route *trace_back(const struct search *search, uint32_t last) {
    g_autoptr(GArray) backwards = g_array_new(false, false, sizeof(struct leg));
    struct route *route = g_new0(struct route, 1);
    for (const struct node *node = node_at(search, last); node->previous != NO_NODE;
         node = node_at(search, node->previous)) {
        const struct node *previous = node_at(search, node->previous);
        if (node->previous_ran)
            g_array_append_vals(backwards, &(struct leg){previous->block, node->position}, 1);
    }
    route->legs = g_array_sized_new(false, false, sizeof(struct leg), backwards->len);
    for (guint i = backwards->len; i-- > 0;)
        g_array_append_val(route->legs, g_array_index(backwards, struct leg, i));
    return route;
}

static GArray **list_holders(const struct kernel_map *map) {
    GArray **holders = g_new0(GArray *, map->segment_count + 1);
    for (uint32_t i = 0; i < map->block_count; i++) {
        for (guint j = 0; j < map->quotas[i]->len; j++) {
            GArray **list = &holders[g_array_index(map->quotas[i], struct quota, j).segment];
            if (!*list)
                *list = g_array_new(false, false, sizeof(uint32_t));
            g_array_append_val(*list, i);
        }
    }
    return holders;
}

static uint32_t *new_indexes(size_t count) {
    return memset(g_new(uint32_t, count), 0xff, count * sizeof(uint32_t)); // all NO_NODE
}

struct route *route_find(const struct kernel_map *map, const GArray *segments) {
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(struct node));
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *first_at_position = new_indexes(segments->len + 1);
    g_autofree uint32_t *best_of_block = new_indexes(map->block_count + 1);
    g_autofree uint32_t *left = g_new0(uint32_t, map->segment_count + 1);
    g_autofree GArray **holders = list_holders(map);
    struct search search = {map,
                            (const void *)segments->data,
                            segments->len,
                            nodes,
                            first_at_position,
                            best_of_block,
                            .pending = pending,
                            .holders = holders,
                            .left = left};
    g_array_append_vals(nodes, &(struct node){.previous = NO_NODE, .next_at_position = NO_NODE}, 1);
    first_at_position[0] = 0;
    uint32_t last = 0;
    for (; search.position <= search.length; search.position++)
        last = search_position(&search);
    // The route goes on to the kernel's end, unless the warp stopped reporting in the middle.
    const uint32_t end = best_of_block[map->block_count];
    if (end != NO_NODE && node_at(&search, end)->position == search.length &&
        node_at(&search, end)->cost < node_at(&search, last)->cost + COST_UNUSED)
        last = end;
    for (uint32_t i = 0; i <= map->segment_count; i++)
        g_clear_pointer(&holders[i], g_array_unref);
    return trace_back(&search, last);
}

void route_free(struct route *route) {
    g_array_unref(route->legs);
    g_free(route);
}
