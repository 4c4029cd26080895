// Finds the loads that the compiler has moved out of an `if`. It turns `if (t == 0) x += s[0]` into
// a load by every thread, and a select that keeps the sum in one. The other threads drop what they
// load, so their loads race with nothing.
#include <string.h>

#include "grader/sim/decode/builder.h"

enum { MOST_DISTANCE = 32 }; // from a load to its select, in instructions

static bool is_slot(struct operand operand, uint32_t slot) {
    return operand.bank == BANK_FRAME && operand.slot == slot;
}

// Returns the position of an instruction's input that is in `slot`, or -1.
static int input_in(const struct instruction *instruction, uint32_t slot) {
    for (int i = 0; i < instruction->in_count; i++)
        if (is_slot(instruction->in[i], slot))
            return i;
    return -1;
}

static bool has_one_use(const struct body *body, const struct instruction *instruction) {
    return instruction->out_count == 1 && !instruction->is_guarded &&
           body->reads[instruction->out[0].slot] == 1 &&
           body->writes[instruction->out[0].slot] == 1;
}

// Follows a load's value through arithmetic in its basic block. Returns the select that is its only
// use, and sets which of that one's inputs it is, or returns NULL.
static struct instruction *find_select(int *side, const struct body *body, uint32_t load) {
    const struct instruction *maker = &body->code[load];
    for (uint32_t i = load + 1;
         i < MIN(body->length, load + MOST_DISTANCE) && !body->starts_block[i]; i++) {
        struct instruction *user = &body->code[i];
        *side = user->execute ? input_in(user, maker->out[0].slot) : -1;
        if (*side < 0)
            continue;
        if (g_str_has_prefix(user->opcode, "selp") && *side < 2 && !user->is_guarded)
            return user;
        if (!user->operation || !has_one_use(body, user))
            break;
        maker = user;
    }
    return NULL;
}

// Returns the last instruction from `first` up to `end` that writes an operand, or NULL.
static struct instruction *find_writer(struct instruction *first, struct instruction *end,
                                       struct operand operand) {
    for (struct instruction *at = end; at-- > first;)
        for (int i = 0; at->execute && i < at->out_count; i++)
            if (is_slot(operand, at->out[i].slot))
                return at;
    return NULL;
}

// Moves a comparison in front of a load, and returns true, if its inputs are ready there.
static bool hoist(const struct body *body, struct instruction *load, struct instruction *test) {
    bool is_ready = test->operation && test->out_count == 1 && !test->is_guarded &&
                    body->writes[test->out[0].slot] == 1;
    for (int i = 0; i < test->in_count; i++)
        is_ready &= !find_writer(load, test, test->in[i]);
    if (!is_ready)
        return false;
    const struct instruction moved = *test;
    memmove(load + 1, load, (size_t)(test - load) * sizeof *load);
    *load = moved;
    load->text_line = load[1].text_line;
    return true;
}

void mark_speculated_loads(struct body *body) {
    for (uint32_t i = 0; i < body->length; i++) {
        struct instruction *load = &body->code[i];
        int side = 0;
        const bool is_candidate = load->execute && load->role == ROLE_LOAD && load->in_count == 1 &&
                                  load->order == ORDER_PLAIN && load->space != SPACE_PARAM &&
                                  has_one_use(body, load);
        struct instruction *select = is_candidate ? find_select(&side, body, i) : NULL;
        if (!select)
            continue;
        struct operand condition = select->in[2];
        struct instruction *test = find_writer(load, select, condition);
        if (test && !hoist(body, load, test))
            continue;
        load += test != NULL;
        condition.negated ^= side;
        load->in[load->in_count++] = condition;
        load->is_speculated = true;
    }
}
