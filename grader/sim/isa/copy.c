// Implements cp.async. The bytes are copied immediately, and any use of them before the wait is
// reported.
#include "grader/sim/isa/transfer.h"
#include "grader/sim/run/block.h"

void pass_on(struct access *store, const struct access *load, uint32_t offset) {
    EACH_LANE (lane, load->lanes)
        copy_small(store->data[lane] + offset, load->host[lane], load->bytes);
    EACH_LANE (lane, load->suspect) {
        const uint16_t before = has_lane(store->suspect, lane) ? store->unwritten[lane] : 0;
        store->unwritten[lane] = before | load->unwritten[lane] << offset;
    }
    store->suspect |= load->suspect;
}

// Reads part of each lane's source (`bytes` bytes, from `offset`) from global memory into the data
// of `store`.
static bool fetch(struct warp *warp, struct access *store, uint32_t lanes, uint32_t offset,
                  uint32_t bytes) {
    const struct instruction *instruction = store->instruction;
    struct access load;
    access_start(&load, instruction, ACCESS_LOAD, lanes, bytes);
    load.space = SPACE_GLOBAL;
    load.counted_bytes = offset == 0 ? bytes : 0;
    access_aim(&load, warp, instruction->in[1], instruction->offsets[1] + offset);
    if (!access_memory(warp, &load))
        return false;
    pass_on(store, &load, offset);
    return true;
}

// Returns the lanes that read more than `offset` bytes. A lane may read fewer bytes than it stores,
// and fills the rest with zeros.
static uint32_t lanes_reading(const struct warp *warp, const struct access *store,
                              uint32_t offset) {
    const struct operand limit = store->instruction->in[2];
    uint32_t lanes = 0;
    EACH_LANE (lane, store->lanes) {
        const uint64_t value = operand_get(warp, limit, lane);
        lanes |= (limit.type == TYPE_PRED ? !value : value > offset) ? lane_bits[lane] : 0;
    }
    return lanes;
}

static bool execute_copy(struct warp *warp, const struct instruction *instruction, uint32_t lanes) {
    struct access store;
    access_start(&store, instruction, ACCESS_STORE, lanes, instruction->bytes);
    memset(store.data, 0, sizeof store.data);
    const uint32_t whole = lanes_reading(warp, &store, store.bytes - 1);
    if (whole && !fetch(warp, &store, whole, 0, store.bytes))
        return false;
    uint32_t partial;
    for (uint32_t i = 0; (partial = lanes_reading(warp, &store, i) & ~whole); i++)
        if (!fetch(warp, &store, partial, i, 1))
            return false;
    store.counted_bytes = 0; // Nsight Compute does not count this as a shared store
    access_aim(&store, warp, instruction->in[0], instruction->offsets[0]);
    if (!access_memory(warp, &store))
        return false;
    queue_copy(warp, QUEUE_PLAIN, &store);
    return true;
}

static void add_read_limit(struct decoder *decoder, bool has_policy) {
    const uint32_t count = decoder->source->operand_count - has_policy;
    if (count < 4) {
        add_number(decoder, decoder->instruction->bytes, TYPE_U32);
    } else {
        const struct ptx_operand *limit = operand_at(decoder, 3);
        add_input(decoder, limit, is_predicate(decoder, limit) ? TYPE_PRED : TYPE_U32);
    }
    if (has_policy)
        operand_at(decoder, MIN(count, 4));
}

static void decode_transfer_of(struct decoder *decoder) {
    struct instruction *instruction = decoder->instruction;
    const bool has_policy = take_memory_hints(decoder);
    const struct ptx_operand *size = operand_at(decoder, 2);
    if (!take(decoder, "shared shared::cta") || !take(decoder, "global") ||
        size->kind != PTX_INTEGER || (size->value != 4 && size->value != 8 && size->value != 16))
        refuse(decoder);
    instruction->bytes = size->value;
    add_address(decoder, operand_at(decoder, 0), SPACE_SHARED);
    add_address(decoder, operand_at(decoder, 1), SPACE_GLOBAL);
    add_read_limit(decoder, has_policy);
    instruction->space = SPACE_SHARED;
    instruction->order = ORDER_ASYNC;
    instruction->class = CLASS_GLOBAL;
    instruction->role = ROLE_STORE;
    instruction->execute = execute_copy;
}

bool decode_copy(struct decoder *decoder) {
    struct instruction *instruction = decoder->instruction;
    if (!g_str_has_prefix(instruction->opcode, "cp.async.") || !take(decoder, "async"))
        return false;
    instruction->class = CLASS_BARRIER;
    instruction->role = ROLE_EFFECT;
    instruction->execute = execute_await;
    instruction->mode = take(decoder, "bulk") ? QUEUE_BULK : QUEUE_PLAIN;
    take(decoder, "read");
    if (take(decoder, "commit_group"))
        instruction->execute = execute_commit;
    else if (take(decoder, "wait_group"))
        add_input(decoder, operand_at(decoder, 0), TYPE_U32);
    else if (instruction->mode == QUEUE_BULK)
        decode_bulk_copy(decoder);
    else if (take(decoder, "mbarrier"))
        decode_copy_arrival(decoder);
    else if (!take(decoder, "wait_all"))
        decode_transfer_of(decoder);
    return true;
}
