// Merges loads (or stores) of adjacent, aligned words of shared memory into one wide access, as
// ptxas does. Each access still runs and is checked by itself, but only the first is counted, with
// the merged width.
#include "grader/sim/decode/builder.h"

enum { LOOK_AHEAD = 256, WORD_BYTES = 4, MOST_BYTES = 16 };

struct candidate {
    struct instruction *instruction;
    uint32_t stretch; // numbers the stretch of code within which the access can be moved
    uint32_t version; // how many earlier instructions write its base register
};

static bool is_candidate(const struct instruction *instruction, enum role role) {
    return instruction->role == role && instruction->space == SPACE_SHARED &&
           instruction->order == ORDER_PLAIN && !instruction->is_guarded &&
           instruction->counted_bytes >= WORD_BYTES && !instruction->needs_whole_warp;
}

static bool is_obstacle(const struct instruction *instruction, enum role role) {
    if (instruction->role == ROLE_COMPUTE || instruction->role == role)
        return false;
    return instruction->role > ROLE_ATOMIC || instruction->space == SPACE_SHARED ||
           instruction->space == SPACE_GENERIC;
}

static GArray *find_candidates(const struct body *body, enum role role) {
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    g_autofree uint32_t *versions = g_new0(uint32_t, body->slot_count);
    uint32_t stretch = 0;
    for (uint32_t i = 0; i < body->length; i++) {
        struct instruction *instruction = &body->code[i];
        stretch += body->starts_block[i] || is_obstacle(instruction, role);
        if (is_candidate(instruction, role)) {
            const struct operand base = instruction->in[0];
            const struct candidate candidate = {instruction, stretch,
                                                base.bank == BANK_FRAME ? versions[base.slot] : 0};
            g_array_append_val(candidates, candidate);
        }
        for (int j = 0; j < instruction->out_count; j++)
            versions[instruction->out[j].slot]++;
    }
    return candidates;
}

static bool share_base(const struct candidate *a, const struct candidate *b) {
    const struct operand first = a->instruction->in[0], second = b->instruction->in[0];
    return first.bank == second.bank && first.slot == second.slot && a->version == b->version;
}

// Merges the first candidate with later ones, if together they fill `bytes` from offset `start`.
static bool merge(const struct candidate *first, size_t count, uint64_t start, uint32_t bytes) {
    struct instruction *parts[MOST_BYTES / WORD_BYTES] = {NULL};
    size_t part_count = 0;
    uint32_t filled = 0;
    for (size_t i = 0; i < MIN(count, LOOK_AHEAD) && first[i].stretch == first->stretch; i++) {
        struct instruction *part = first[i].instruction;
        const uint64_t at = part->offsets[0] - start;
        if (part->counted_bytes != part->bytes || !share_base(first, &first[i]) ||
            at > bytes - part->bytes || part->bytes >= bytes || at % part->bytes)
            continue;
        const uint32_t mask = ((1U << part->bytes) - 1) << at;
        if (!(filled & mask))
            parts[part_count++] = part;
        filled |= mask;
    }
    if (filled != (1U << bytes) - 1 || parts[0] != first->instruction)
        return false;
    for (size_t i = 1; i < part_count; i++) {
        parts[i]->counted_bytes = 0;
        parts[i]->is_counted = false;
    }
    parts[0]->counted_bytes = bytes;
    return true;
}

static void merge_widest(const struct candidate *first, size_t count, struct low_bits base) {
    const struct instruction *instruction = first->instruction;
    const uint64_t offset = instruction->offsets[0];
    for (uint32_t bytes = 1U << base.count; bytes > instruction->bytes; bytes /= 2)
        if (merge(first, count, offset - (base.value + offset) % bytes, bytes))
            return;
}

void merge_shared_accesses(const struct builder *builder, struct body *body) {
    g_autofree struct low_bits *slots = NULL;
    for (enum role role = ROLE_LOAD; role <= ROLE_STORE; role++) {
        g_autoptr(GArray) candidates = find_candidates(body, role);
        for (guint i = 0; i + 1 < candidates->len; i++) {
            const struct candidate *first = &g_array_index(candidates, struct candidate, i);
            if (!slots)
                slots = find_low_bits(builder, body);
            if (first->instruction->is_counted)
                merge_widest(first, candidates->len - i,
                             low_bits_of(builder, slots, first->instruction->in[0]));
        }
    }
}
