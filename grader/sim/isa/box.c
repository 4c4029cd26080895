// Implements tensor maps, and the TMA copies of boxes that use them. A map reaches the simulator
// through the program's own memory, so nothing in it is trusted.
#include "grader/sim/isa/bulk.h"
#include "grader/sim/run/warp.h"

enum { MAP_MARK = 0x70616d74, MAP_ALIGN_BYTES = 64, BOX_ALIGN_BYTES = 128 };
#define NAN_FILLER UINT64_C(0x7ff77ff77ff77ff7) // a NaN in every format

struct map {
    uint64_t address;
    uint64_t stride_bytes[TENSOR_MOST_AXES]; // the first is the size of an element
    uint32_t last[TENSOR_MOST_AXES];         // the last valid index along each axis
    uint16_t box[TENSOR_MOST_AXES];
    uint8_t step[TENSOR_MOST_AXES];
    uint8_t rank, swizzle;
    uint8_t is_supported, fills_with_nan;
    uint32_t mark;
};

_Static_assert(sizeof(struct map) <= TENSOR_MAP_BYTES, "a map must fit in a CUtensorMap");

// Returns whether the simulator supports a layout. It does not support interleaving, types that
// change values during the copy, a step along the rows, or rows narrower than their swizzle.
static bool is_supported(const struct tensor_layout *layout) {
    const uint32_t row_bytes = layout->box[0] * tensor_element_bytes(layout->type);
    return layout->interleave == INTERLEAVE_NONE && layout->type < TENSOR_F32_FTZ &&
           layout->step[0] == 1 &&
           (layout->swizzle == SWIZZLE_NONE || row_bytes == 16U << layout->swizzle);
}

void encode_tensor_map(uint8_t bytes[TENSOR_MAP_BYTES], const struct tensor_layout *layout) {
    struct map map;
    memset(&map, 0, sizeof map);
    map.address = layout->address;
    map.rank = layout->rank;
    map.swizzle = layout->swizzle;
    map.is_supported = is_supported(layout);
    map.fills_with_nan = layout->fills_with_nan;
    map.mark = MAP_MARK;
    for (uint32_t axis = 0; axis < layout->rank; axis++) {
        map.stride_bytes[axis] =
            axis ? layout->stride_bytes[axis - 1] : tensor_element_bytes(layout->type);
        map.last[axis] = layout->size[axis] - 1;
        map.box[axis] = layout->box[axis];
        map.step[axis] = layout->step[axis];
    }
    memset(bytes, 0, TENSOR_MAP_BYTES);
    memcpy(bytes, &map, sizeof map);
}

static bool is_sound(const struct map *map, uint32_t rank) {
    const uint64_t element_bytes = map->stride_bytes[0];
    bool is_sound = map->mark == MAP_MARK && map->rank == rank && map->swizzle <= SWIZZLE_128B &&
                    element_bytes && element_bytes <= 8 && 8 % element_bytes == 0 &&
                    map->box[0] * element_bytes % PIECE_BYTES == 0;
    for (uint32_t axis = 0; axis < rank; axis++)
        is_sound &= map->box[axis] && map->step[axis];
    return is_sound;
}

static bool read_map(struct map *map, const struct bulk_copy *copy, uint64_t address,
                     uint32_t rank) {
    enum { PARTS = TENSOR_MAP_BYTES / PIECE_BYTES };
    struct access access;
    access_start(&access, copy->instruction, ACCESS_LOAD, (1U << PARTS) - 1, PIECE_BYTES);
    access.space = SPACE_GENERIC;
    access.order = ORDER_PLAIN;
    access.sole_lane = (int)copy->lane;
    access.counted_bytes = 0;
    for (int i = 0; i < WARP_SIZE; i++)
        access.address[i] = address + i * PIECE_BYTES;
    if (!access_memory(copy->warp, &access))
        return false;
    uint8_t bytes[PARTS][PIECE_BYTES];
    for (int i = 0; i < PARTS; i++)
        memcpy(bytes[i], access.host[i], PIECE_BYTES);
    memcpy(map, bytes, sizeof *map);
    if (!is_sound(map, rank))
        return warp_fail(copy->warp, copy->instruction, copy->lane, HAZARD_TRAP,
                         "copies with something that is not a tensor map of rank %u.", rank);
    return map->is_supported ||
           warp_fail(copy->warp, copy->instruction, copy->lane, HAZARD_UNSUPPORTED,
                     "uses a tensor map that interleaves, rounds, skips along its rows or has rows "
                     "narrower than its swizzle, which the simulator does not support.");
}

static struct piece piece_at(const struct map *map, const int32_t *corner, const uint32_t *within,
                             uint32_t shared) {
    struct piece piece = {swizzled(shared, 16U << map->swizzle), .global = map->address};
    bool is_row_inside = true;
    for (uint32_t axis = 0; axis < map->rank; axis++) {
        const uint64_t index = (int64_t)corner[axis] + within[axis];
        piece.global += index * map->stride_bytes[axis];
        is_row_inside &= axis == 0 || index <= map->last[axis];
    }
    const int64_t element_bytes = (int64_t)map->stride_bytes[0],
                  first = (int64_t)corner[0] + within[0];
    const int64_t start = CLAMP(-first * element_bytes, 0, PIECE_BYTES);
    const int64_t end = CLAMP((map->last[0] - first + 1) * element_bytes, start, PIECE_BYTES);
    piece.inside = is_row_inside ? (1U << end) - (1U << start) : 0;
    return piece;
}

// Moves the position `within` to the box's next piece. Returns false after the last piece.
static bool advance(uint32_t *within, const struct map *map) {
    for (uint32_t axis = 0; axis < map->rank; axis++) {
        within[axis] += axis ? map->step[axis] : PIECE_BYTES / map->stride_bytes[0];
        if (within[axis] < map->box[axis])
            return true;
        within[axis] = 0;
    }
    return false;
}

bool copy_box(struct bulk_copy *copy, uint32_t shared, uint64_t map_address, const int32_t *corner,
              uint32_t rank) {
    struct map map;
    if (!bulk_check_alignment(copy, "tensor map's address", map_address, MAP_ALIGN_BYTES) ||
        !bulk_check_alignment(copy, "shared address", shared, BOX_ALIGN_BYTES) ||
        !read_map(&map, copy, map_address, rank))
        return false;
    copy->element_bytes = map.stride_bytes[0];
    copy->filler = map.fills_with_nan ? NAN_FILLER : 0;
    uint32_t within[TENSOR_MOST_AXES] = {0};
    do {
        if (!bulk_add(copy, piece_at(&map, corner, within, shared)))
            return false;
        shared += PIECE_BYTES;
    } while (advance(within, &map));
    return true;
}
