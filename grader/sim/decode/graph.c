// Finds a function's basic blocks and loops. Nothing here is recursive, because a submission could
// nest its loops deeply enough to overflow the stack.
#include "grader/sim/decode/graph.h"

struct visit {
    uint32_t first, end;
    uint32_t edges_taken;
};

struct edge {
    uint32_t from;
    uint32_t next; // 1 + the index of another edge to the same node; 0 if none
};

struct loop_finder {
    struct graph *graph;
    GArray *edges;
    uint32_t *first_edge; // for each node: 1 + the index of an edge to it; 0 if none
    uint32_t *outermost;  // a union-find forest: the widest loop found so far around each node
    GArray *pending;
};

bool falls_through(const struct instruction *last) {
    return last->is_guarded || (last->role != ROLE_BRANCH && last->role != ROLE_LEAVE);
}

// Returns the instruction that a basic block's edge leads to, or NO_NODE past the block's last
// edge.
static uint32_t edge_target(const struct body *body, uint32_t end, uint32_t edge) {
    const struct instruction *last = &body->code[end - 1];
    if (edge < last->target_count)
        return last->targets[edge];
    return edge == last->target_count && falls_through(last) ? end : NO_NODE;
}

static void start_visit(GArray *stack, struct graph *graph, uint32_t first) {
    struct visit visit = {first, .end = first + 1};
    while (!graph->body->starts_block[visit.end])
        visit.end++;
    graph->node_at[first] = 0;
    g_array_append_val(stack, visit);
}

static GArray *postorder(struct graph *graph) {
    GArray *finished = g_array_new(false, false, sizeof(struct visit));
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct visit));
    start_visit(stack, graph, 0);
    while (stack->len) {
        struct visit *top = &g_array_index(stack, struct visit, stack->len - 1);
        const uint32_t target = edge_target(graph->body, top->end, top->edges_taken++);
        if (target == NO_NODE) {
            g_array_append_val(finished, *top);
            g_array_set_size(stack, stack->len - 1);
        } else if (graph->node_at[target] == NO_NODE) {
            start_visit(stack, graph, target);
        }
    }
    return finished;
}

static void number_nodes(struct graph *graph) {
    g_autoptr(GArray) finished = postorder(graph);
    graph->node_count = finished->len;
    graph->nodes = g_new(struct node, finished->len);
    for (uint32_t i = 0; i < finished->len; i++) {
        const struct visit *visit = &g_array_index(finished, struct visit, finished->len - 1 - i);
        graph->nodes[i] = (struct node){visit->first, visit->end, .loop = NO_NODE,
                                        .first_member = NO_NODE, .next_member = NO_NODE};
        graph->node_at[visit->first] = i;
    }
}

static void list_edges(struct loop_finder *finder, uint32_t from) {
    struct graph *graph = finder->graph;
    uint32_t target;
    for (uint32_t i = 0; (target = edge_target(graph->body, graph->nodes[from].end, i)) != NO_NODE;
         i++) {
        const uint32_t to = graph->node_at[target];
        const struct edge edge = {from, finder->first_edge[to]};
        finder->first_edge[to] = g_array_append_val(finder->edges, edge)->len;
        if (to <= from) {
            graph->nodes[to].back_edges++;
            graph->nodes[to].back_source = from;
        }
    }
}

static uint32_t find_outermost(uint32_t *outermost, uint32_t node) {
    while (outermost[node] != node)
        node = outermost[node] = outermost[outermost[node]];
    return node;
}

// Adds to the loop of `head` each node that comes after `head` and has an edge to `node`.
static void absorb_sources(struct loop_finder *finder, uint32_t head, uint32_t node) {
    for (uint32_t number = finder->first_edge[node]; number;) {
        const struct edge *edge = &g_array_index(finder->edges, struct edge, number - 1);
        const uint32_t member = find_outermost(finder->outermost, edge->from);
        if (member > head) {
            finder->graph->nodes[member].loop = finder->outermost[member] = head;
            g_array_append_val(finder->pending, member);
        }
        number = edge->next;
    }
}

// Finds the loop of each node. Later heads go first, so that an inner loop is complete before it
// joins the loop around it.
static void find_loops(struct graph *graph) {
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(struct edge));
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *first_edge = g_new0(uint32_t, graph->node_count);
    g_autofree uint32_t *outermost = g_new(uint32_t, graph->node_count);
    struct loop_finder finder = {graph, edges, first_edge, outermost, pending};
    for (uint32_t node = 0; node < graph->node_count; node++) {
        outermost[node] = node;
        list_edges(&finder, node);
    }
    for (uint32_t head = graph->node_count; head-- > 0;) {
        absorb_sources(&finder, head, head);
        for (guint i = 0; i < pending->len; i++)
            absorb_sources(&finder, head, g_array_index(pending, uint32_t, i));
        g_array_set_size(pending, 0);
    }
}

static void link_members(struct graph *graph) {
    uint32_t first_outside = NO_NODE;
    for (uint32_t i = graph->node_count; i-- > 0;) {
        struct node *node = &graph->nodes[i];
        uint32_t *first =
            node->loop == NO_NODE ? &first_outside : &graph->nodes[node->loop].first_member;
        node->next_member = *first;
        *first = i;
    }
}

struct graph graph_of(const struct body *body) {
    struct graph graph = {.body = body, .node_at = g_new(uint32_t, body->length)};
    for (uint32_t i = 0; i < body->length; i++)
        graph.node_at[i] = NO_NODE;
    number_nodes(&graph);
    find_loops(&graph);
    link_members(&graph);
    return graph;
}

void graph_clear(struct graph *graph) {
    g_free(graph->nodes);
    g_free(graph->node_at);
}
