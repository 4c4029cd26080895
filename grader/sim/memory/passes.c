// Counts the passes that the hardware needs for a request. The rule for banks matches Nsight
// Compute.
#include "grader/sim/memory/access.h"

enum { BANK_BYTES = 4, ROW_BYTES = SHARED_BANKS * BANK_BYTES };

VECTORIZED uint32_t lanes_at(const struct access *access, uint64_t address) {
    uint32_t lanes = 0;
    for (int i = 0; i < WARP_SIZE; i++)
        lanes |= lane_bits[i] & -(uint32_t)(access->address[i] == address);
    return lanes & access->lanes;
}

void count_atomic(struct serial_traffic *traffic, const struct access *access) {
    uint32_t busiest = 1;
    for (uint32_t left = access->lanes; lane_count(left) > busiest;) {
        const uint32_t together = lanes_at(access, access->address[first_lane(left)]);
        busiest = MAX(busiest, lane_count(together));
        left &= ~together;
    }
    traffic->requests++;
    traffic->extra_passes += busiest - 1;
}

// Returns whether each lane has the same address as lane ^ `distance`, wherever both are active.
static bool are_paired(const uint32_t *offsets, uint32_t lanes, uint32_t distance) {
    EACH_LANE (lane, lanes)
        if (has_lane(lanes, lane ^ distance) && offsets[lane] != offsets[lane ^ distance])
            return false;
    return true;
}

// Returns the bank conflicts among these lanes: the most distinct rows in any one bank, minus one.
// A wide access is aligned, so only its first word needs checking.
static uint32_t conflicts_among(const uint32_t *offsets, uint32_t lanes) {
    uint32_t banks_used = 0, most = 1;
    uint32_t rows[SHARED_BANKS][WARP_SIZE], row_counts[SHARED_BANKS];
    EACH_LANE (lane, lanes) {
        const uint32_t bank = offsets[lane] / BANK_BYTES % SHARED_BANKS;
        const uint32_t row = offsets[lane] / ROW_BYTES;
        const uint32_t count = has_lane(banks_used, bank) ? row_counts[bank] : 0;
        uint32_t at = count;
        while (at > 0 && rows[bank][at - 1] != row)
            at--;
        if (at > 0)
            continue;
        banks_used |= lane_bits[bank];
        rows[bank][count] = row;
        row_counts[bank] = count + 1;
        most = MAX(most, count + 1);
    }
    return most - 1;
}

// A pass serves as many neighbouring lanes as fill one row of the banks. It serves twice as many
// for a load in which pairs of lanes share an address.
uint32_t lanes_in_a_pass(const struct access *access, const uint32_t offsets[WARP_SIZE]) {
    uint32_t group = MIN(WARP_SIZE, ROW_BYTES / access->counted_bytes);
    if (group < WARP_SIZE && access->kind == ACCESS_LOAD &&
        (are_paired(offsets, access->lanes, 1) || are_paired(offsets, access->lanes, 2)))
        group *= 2;
    return group;
}

uint32_t bank_conflicts(const struct access *access, const uint32_t offsets[WARP_SIZE]) {
    const uint32_t group = lanes_in_a_pass(access, offsets);
    uint32_t conflicts = 0;
    for (uint32_t first = 0; first < WARP_SIZE; first += group)
        conflicts += conflicts_among(offsets, access->lanes & first_lanes(group) << first);
    return conflicts;
}
