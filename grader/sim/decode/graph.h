// Declares a function's control-flow graph: its basic blocks, and the loops that they form.
#ifndef GRADER_SIM_DECODE_GRAPH_H
#define GRADER_SIM_DECODE_GRAPH_H

#include "grader/sim/decode/builder.h"

#define NO_NODE UINT32_MAX

// One basic block.
struct node {
    uint32_t first, end;   // the range of its instructions in the body
    uint32_t back_edges;   // how many back edges lead here; if any, this node heads a loop
    uint32_t back_source;  // the node that one of those back edges comes from
    uint32_t loop;         // the head of the innermost enclosing loop, other than its own
    uint32_t first_member; // the first node inside the loop that this node heads
    uint32_t next_member;  // the next node in the enclosing loop
};

// A control-flow graph. Nodes are in reverse postorder, so an edge goes to a later node unless it
// closes a loop. Unreachable code has no node.
struct graph {
    const struct body *body;
    struct node *nodes;
    uint32_t node_count;
    uint32_t *node_at; // for each instruction, the node that starts there, or NO_NODE
};

struct graph graph_of(const struct body *body);
void graph_clear(struct graph *graph);
bool falls_through(const struct instruction *last);

#endif
