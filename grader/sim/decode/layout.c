// Orders a function's code so that a warp reconverges as early as it can, given that the threads
// earliest in the code run first. Each basic block comes before its successors, and each loop is
// contiguous. A loop has a single jump back, at its end, where its threads gather for the next
// iteration.
#include "grader/sim/decode/graph.h"

// The state of one function's layout. A piece is a number: either a node's index, or node_count + i
// for the jump back that is added to the loop that node i heads.
struct layout {
    struct builder *builder;
    struct graph graph;
    GArray *pieces;
    bool *has_added_jump;
    uint32_t *addresses; // for each piece, the index of its first instruction in the program
};

static void close_loop(struct layout *layout, uint32_t head) {
    const struct node *node = &layout->graph.nodes[head];
    const uint32_t last = g_array_index(layout->pieces, uint32_t, layout->pieces->len - 1);
    if (node->back_edges == 0 || (node->back_edges == 1 && node->back_source == last))
        return;
    const uint32_t jump = layout->graph.node_count + head;
    g_array_append_val(layout->pieces, jump);
    layout->has_added_jump[head] = true;
}

static void order_pieces(struct layout *layout) {
    const struct node *nodes = layout->graph.nodes;
    for (uint32_t at = 0; at != NO_NODE;) {
        g_array_append_val(layout->pieces, at);
        if (nodes[at].first_member != NO_NODE) {
            at = nodes[at].first_member;
            continue;
        }
        close_loop(layout, at);
        while (nodes[at].next_member == NO_NODE && nodes[at].loop != NO_NODE) {
            at = nodes[at].loop;
            close_loop(layout, at);
        }
        at = nodes[at].next_member;
    }
}

static uint32_t piece_for(const struct layout *layout, uint32_t from, uint32_t instruction) {
    const uint32_t to = layout->graph.node_at[instruction];
    return to <= from && layout->has_added_jump[to] ? layout->graph.node_count + to : to;
}

static void emit(struct layout *layout, struct instruction instruction) {
    instruction.index = layout->builder->code->len;
    g_array_append_val(layout->builder->code, instruction);
}

static void emit_jump(struct layout *layout, const struct instruction *beside, uint32_t piece) {
    const struct instruction jump = new_jump(layout->builder, beside);
    jump.targets[0] = piece;
    emit(layout, jump);
}

static void emit_node(struct layout *layout, uint32_t index, uint32_t next_piece) {
    const struct node *node = &layout->graph.nodes[index];
    const struct instruction *code = layout->graph.body->code;
    const struct instruction *last = &code[node->end - 1];
    for (uint32_t i = 0; i < last->target_count; i++)
        last->targets[i] = piece_for(layout, index, last->targets[i]);
    for (uint32_t i = node->first; i < node->end; i++)
        if (code[i].execute)
            emit(layout, code[i]);
    if (falls_through(last) && piece_for(layout, index, node->end) != next_piece)
        emit_jump(layout, last, piece_for(layout, index, node->end));
}

static void emit_pieces(struct layout *layout) {
    const struct graph *graph = &layout->graph;
    const uint32_t *pieces = (const void *)layout->pieces->data;
    for (guint i = 0; i < layout->pieces->len; i++) {
        layout->addresses[pieces[i]] = layout->builder->code->len;
        if (pieces[i] < graph->node_count) {
            emit_node(layout, pieces[i], i + 1 < layout->pieces->len ? pieces[i + 1] : NO_NODE);
        } else {
            const uint32_t head = pieces[i] - graph->node_count;
            emit_jump(layout, &graph->body->code[graph->nodes[head].first], head);
        }
    }
}

// Replaces the piece numbers in branch targets with instruction indexes. Also stores in each
// barrier's offsets[0] where the outermost loop around that barrier ends.
static void resolve_targets(const struct layout *layout, uint32_t start) {
    struct instruction *code = (void *)layout->builder->code->data;
    uint32_t loop_start = UINT32_MAX, loop_end = 0;
    for (uint32_t i = layout->builder->code->len; i-- > start;) {
        if (i < loop_start)
            loop_start = loop_end = i;
        for (uint32_t j = 0; j < code[i].target_count; j++) {
            code[i].targets[j] = layout->addresses[code[i].targets[j]];
            loop_start = MIN(loop_start, code[i].targets[j]);
        }
        if (code[i].role == ROLE_BARRIER)
            code[i].offsets[0] = loop_end;
    }
}

void lay_out(struct builder *builder, const struct body *body) {
    const struct graph graph = graph_of(body);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(uint32_t));
    g_autofree bool *has_added_jump = g_new0(bool, graph.node_count);
    g_autofree uint32_t *addresses = g_new(uint32_t, 2 * graph.node_count);
    struct layout layout = {builder, graph, pieces, has_added_jump, addresses};
    const uint32_t start = builder->code->len;
    order_pieces(&layout);
    emit_pieces(&layout);
    resolve_targets(&layout, start);
    graph_clear(&layout.graph);
}
