// Implements wgmma. Each of the four warps computes its 16 rows immediately, and wgmma.wait_group
// waits for all four. One thread may then release the operands' memory for reuse, as Hopper kernels
// do. Until that wait, the operands count as being read.
#include <stdio.h>
#include <string.h>

#include "grader/device/tensor_map.h"
#include "grader/sim/isa/transfer.h"
#include "grader/sim/run/block.h"
#include "grader/sim/tensor/product.h"
#include "grader/sim/tensor/tensor.h"

// Shared memory is read in chunks. A line (a row of A or a column of B) is two chunks long.
enum { WARP_ROWS = 16, CHUNK_BYTES = 16, LINE_BYTES = 2 * CHUNK_BYTES, MOST_COLUMNS = 256 };

struct source {
    const struct element *element;
    bool is_shared, is_transposed;
    uint32_t descriptor_input;
};

struct group_product {
    struct product product;
    struct source sources[MATRIX_B + 1];
    uint32_t adds_input; // index of the predicate input that is false if the sums start from zero
    bool negates;
};

// The fields of a wgmma matrix descriptor, in bytes.
struct layout {
    uint32_t start, leading, stride;
    uint32_t width; // the width of a swizzled row, or CHUNK_BYTES with no swizzle
};

static struct layout layout_of(uint64_t descriptor) {
    static const uint32_t widths[] = {CHUNK_BYTES, 128, 64, 32};
    const uint64_t field = (1 << 14) - 1;
    return (struct layout){.start = (descriptor & field) * CHUNK_BYTES,
                           .leading = (descriptor >> 16 & field) * CHUNK_BYTES,
                           .stride = (descriptor >> 32 & field) * CHUNK_BYTES,
                           .width = widths[descriptor >> 62]};
}

// Returns where a chunk starts in its matrix. A chunk runs along one line, or in a transposed
// operand across eight lines.
static struct corner corner_of(const struct source *source, uint32_t chunk) {
    const uint32_t length = 8 * LINE_BYTES / source->element->bits;
    if (source->is_transposed)
        return (struct corner){chunk / length * TILE_LINES, chunk % length};
    return (struct corner){chunk / 2, chunk % 2 * length / 2};
}

static uint32_t offset_of(struct layout layout, struct corner corner, bool is_transposed) {
    const bool is_swizzled = layout.width > CHUNK_BYTES;
    const uint32_t to_second_chunk = is_swizzled ? CHUNK_BYTES : layout.leading;
    if (!is_transposed)
        return corner.line / 8 * layout.stride + corner.line % 8 * layout.width +
               (corner.along == 0 ? 0 : to_second_chunk);
    const uint32_t across = corner.line * sizeof(uint16_t);
    return across / layout.width * (is_swizzled ? layout.leading : layout.stride) +
           across % layout.width + corner.along % 8 * layout.width +
           corner.along / 8 * (is_swizzled ? layout.stride : layout.leading);
}

static void read_chunk(struct matrices *matrices, const struct access *access, uint32_t lane,
                       enum matrix matrix, struct corner corner) {
    const struct group_product *group = access->instruction->detail;
    const struct source *source = &group->sources[matrix];
    const struct shape shape = group->product.shape;
    const uint32_t bytes = source->element->bits / 8;
    const uint32_t line_step = matrix == MATRIX_A ? shape.k : 1;
    const uint32_t along_step = matrix == MATRIX_A ? 1 : shape.n;
    const uint32_t unwritten = has_lane(access->suspect, lane) ? access->unwritten[lane] : 0;
    uint32_t index = corner.line * line_step + corner.along * along_step;
    for (uint32_t at = 0; at < CHUNK_BYTES; at += bytes) {
        (matrix == MATRIX_A ? matrices->a : matrices->b)[index] =
            element_value(load_small(access->host[lane] + at, bytes), source->element);
        if (unwritten >> at & ((1U << bytes) - 1))
            mark_unwritten(matrices, shape, matrix, index, access->instruction);
        index += source->is_transposed ? line_step : along_step;
    }
}

// Reads A or B from shared memory. The reads are not counted, because they do not pass through the
// banks where Nsight Compute counts loads and stores.
static bool read_shared(struct matrices *matrices, struct warp *warp,
                        const struct instruction *instruction, enum matrix matrix) {
    const struct group_product *group = instruction->detail;
    const struct source *source = &group->sources[matrix];
    const uint64_t descriptor = operand_get(warp, instruction->in[source->descriptor_input], 0);
    if (descriptor >> 49 & 7)
        return warp_fail(warp, instruction, 0, HAZARD_UNSUPPORTED,
                         "gives wgmma a base offset, which the simulator does not support.");
    const struct layout layout = layout_of(descriptor);
    const uint32_t skipped = matrix == MATRIX_A ? warp->index % GROUP_WARPS * 2 * WARP_ROWS : 0;
    const uint32_t count = 2 * (matrix == MATRIX_A ? WARP_ROWS : group->product.shape.n);
    for (uint32_t first = 0; first < count; first += WARP_SIZE) {
        const uint32_t lanes = first_lanes(count - first);
        struct access access;
        access_start(&access, instruction, ACCESS_LOAD, lanes, CHUNK_BYTES);
        access.counted_bytes = 0;
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
            const struct corner corner = corner_of(source, skipped + first + lane);
            access.address[lane] = swizzled(
                layout.start + offset_of(layout, corner, source->is_transposed), layout.width);
        }
        if (!access_memory(warp, &access))
            return false;
        queue_copy(warp, QUEUE_PRODUCTS, &access);
        EACH_LANE (lane, lanes)
            read_chunk(matrices, &access, lane, matrix, corner_of(source, first + lane));
    }
    return true;
}

static bool execute(struct warp *warp, const struct instruction *instruction, uint32_t lanes) {
    const struct group_product *group = instruction->detail;
    const struct shape shape = group->product.shape;
    if (!has_whole_warp(warp, instruction, lanes) || warp->host_thread->launch->sample)
        return true; // a sample needs no sums
    struct matrices matrices;
    matrices.origin = NULL;
    for (enum matrix matrix = MATRIX_A; matrix <= MATRIX_B; matrix++) {
        if (!group->sources[matrix].is_shared)
            read_factor(&matrices, warp, instruction, matrix);
        else if (!read_shared(&matrices, warp, instruction, matrix))
            return false;
    }
    for (int i = 0; group->negates && i < shape.m * shape.k; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): all of A was read above
        matrices.a[i] = -matrices.a[i];
    if (operand_get(warp, instruction->in[group->adds_input], 0))
        read_factor(&matrices, warp, instruction, MATRIX_C);
    else
        memset(matrices.sums, 0, sizeof(double) * shape.m * shape.n);
    multiply(warp, instruction, &matrices);
    return true;
}

static struct shape take_group_shape(struct decoder *decoder, const struct element *element) {
    const uint16_t k = 8 * LINE_BYTES / element->bits;
    for (int n = TILE_LINES; n <= MOST_COLUMNS; n += TILE_LINES) {
        char name[32];
        snprintf(name, sizeof name, "m64n%dk%d", n, k);
        if (take(decoder, name))
            return (struct shape){WARP_ROWS, n, k};
    }
    refuse(decoder);
    return (struct shape){WARP_ROWS, TILE_LINES, k};
}

static void add_source(struct decoder *decoder, struct group_product *group, enum matrix matrix) {
    struct source *source = &group->sources[matrix];
    const struct ptx_operand *operand = operand_at(decoder, 1 + matrix);
    source->is_shared = matrix == MATRIX_B || operand->kind != PTX_VECTOR;
    source->descriptor_input = decoder->instruction->in_count;
    if (source->is_shared)
        add_input(decoder, operand, TYPE_U64);
    else
        add_factor(decoder, &group->product, matrix, source->element, 1 + matrix);
}

// Takes the next operand, which must be a number, and returns whether it differs from `usual`.
static bool take_option(struct decoder *decoder, uint32_t *next, uint64_t usual) {
    const struct ptx_operand *operand = operand_at(decoder, (*next)++);
    if (operand->kind != PTX_INTEGER)
        refuse(decoder);
    return operand->value != usual;
}

// Takes wgmma's last operands: a sign for each floating-point input, and then a transpose flag for
// each 16-bit input that is in shared memory.
static void take_options(struct decoder *decoder, struct group_product *group) {
    const struct element *element = group->sources[MATRIX_A].element;
    uint32_t next = 4;
    for (int i = 0; element->real != TYPE_NONE && i < 2; i++)
        group->negates ^= take_option(decoder, &next, 1);
    for (int i = 0; element->bits == 16 && i < 2; i++)
        if (group->sources[i].is_shared)
            group->sources[i].is_transposed = take_option(decoder, &next, 0);
}

static void decode_product(struct decoder *decoder) {
    struct instruction *instruction = decoder->instruction;
    struct group_product *group = decoder_allocate(decoder, sizeof *group);
    const struct element *sums = take_element(decoder);
    const struct element *a = group->sources[MATRIX_A].element = take_element(decoder);
    const struct element *b = group->sources[MATRIX_B].element = take_element(decoder);
    if (a->bits != b->bits || a->bits < 8 || a->bits > 32)
        refuse(decoder);
    group->product.shape = take_group_shape(decoder, a);
    add_result(decoder, &group->product, sums);
    add_factor(decoder, &group->product, MATRIX_C, sums, 0);
    add_source(decoder, group, MATRIX_A);
    add_source(decoder, group, MATRIX_B);
    group->adds_input = instruction->in_count;
    add_input(decoder, operand_at(decoder, 3), TYPE_PRED);
    take_options(decoder, group);
    instruction->execute = execute;
    instruction->space = SPACE_SHARED;
    instruction->bytes = CHUNK_BYTES;
    instruction->role = ROLE_LOAD;
    instruction->proxy_read = PROXY_PRODUCT;
}

static bool execute_wait(struct warp *warp, const struct instruction *instruction, uint32_t lanes) {
    return execute_await(warp, instruction, lanes) &&
           barriers_join_warpgroup(warp, instruction, lanes);
}

void decode_wgmma(struct decoder *decoder) {
    struct instruction *instruction = decoder->instruction;
    instruction->class = CLASS_BARRIER;
    if (take(decoder, "mma_async")) {
        decode_product(decoder);
    } else if (take(decoder, "wait_group")) {
        add_input(decoder, operand_at(decoder, 0), TYPE_U32);
        instruction->execute = execute_wait;
        instruction->mode = QUEUE_PRODUCTS;
        instruction->role = ROLE_BARRIER;
    } else if (take(decoder, "commit_group")) {
        instruction->execute = execute_commit;
        instruction->mode = QUEUE_PRODUCTS;
        instruction->role = ROLE_EFFECT;
    } else if (take(decoder, "fence")) {
        instruction->execute = execute_nothing;
        instruction->role = ROLE_EFFECT;
    }
}
