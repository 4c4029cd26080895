// Describes a sampled warp's requests to memory: the passes that they take, and the lines that they
// touch.
#include "grader/sim/sample/sample.h"

// A regular request has at most this many different long distances between neighbouring lanes, as
// when a warp covers several rows of a matrix and wraps round at its edge.
enum { MOST_REGULAR_DISTANCES = 2 };

// Counts the passes through the banks, for lanes that each move `bytes` bytes.
static void count_passes(struct sampled_request *out, struct access *access, uint32_t bytes) {
    uint32_t offsets[WARP_SIZE], low = UINT32_MAX, high = 0;
    for (int i = 0; i < WARP_SIZE; i++) {
        offsets[i] = (uint32_t)access->address[i] & -bytes;
        low = MIN(low, offsets[i]);
        high = MAX(high, offsets[i]);
    }
    const uint32_t counted_bytes = access->counted_bytes;
    access->counted_bytes = bytes;
    const uint32_t group = lanes_in_a_pass(access, offsets);
    for (uint32_t first = 0; first < WARP_SIZE; first += group)
        out->passes += (access->lanes >> first & first_lanes(group)) != 0;
    if (high - low >= CACHE_LINE_BYTES)
        out->passes += bank_conflicts(access, offsets);
    access->counted_bytes = counted_bytes;
}

static uint32_t count_addresses(const struct access *access) {
    uint32_t count = 0;
    for (uint32_t left = access->lanes; left; count++)
        left &= ~lanes_at(access, access->address[first_lane(left)]);
    return count;
}

// A load gives one word to many lanes at once, but a cp.async through L1 serves them in turn.
static uint32_t count_repeats(const struct access *access) {
    const uint32_t group = MIN(WARP_SIZE, CACHE_LINE_BYTES / access->bytes);
    uint32_t repeats = 0;
    for (uint32_t first = 0; first < WARP_SIZE; first += group) {
        const uint32_t lanes = access->lanes & first_lanes(group) << first;
        uint32_t most = 1;
        for (uint32_t left = lanes; left;) {
            const uint32_t same = lanes_at(access, access->address[first_lane(left)]) & lanes;
            most = MAX(most, lane_count(same));
            left &= ~same;
        }
        repeats += most - 1;
    }
    return repeats;
}

static bool is_irregular(const struct access *access) {
    uint64_t distances[MOST_REGULAR_DISTANCES], previous = access->address[0];
    int count = 0;
    EACH_LANE (lane, access->lanes & (access->lanes - 1)) {
        const uint64_t distance = access->address[lane] - previous;
        previous = access->address[lane];
        if (distance + CACHE_LINE_BYTES < 2 * CACHE_LINE_BYTES)
            continue;
        int at = 0;
        while (at < count && distances[at] != distance)
            at++;
        if (at == MOST_REGULAR_DISTANCES)
            return true;
        distances[at] = distance;
        count = MAX(count, at + 1);
    }
    return false;
}

static void list_lines(struct sampled_request *out, const struct access *access) {
    uint32_t bytes[WARP_SIZE][LINE_SECTORS]; // a bit for each byte of each sector
    const uint32_t ones = (1U << access->bytes) - 1;
    uint64_t next_line = 0; // one past the highest line so far
    out->line_count = 0;
    EACH_LANE (lane, access->lanes) {
        const uint64_t address = access->address[lane], line = address / CACHE_LINE_BYTES;
        int at = line < next_line ? (int)out->line_count - 1 : -1;
        while (at >= 0 && out->lines[at].line != line)
            at--;
        if (at < 0) {
            at = (int)out->line_count++;
            out->lines[at] = (struct sampled_line){.line = line};
            memset(bytes[at], 0, sizeof bytes[at]);
        }
        next_line = MAX(next_line, line + 1);
        bytes[at][address / SECTOR_BYTES % LINE_SECTORS] |= ones << address % SECTOR_BYTES;
        if (access->kind == ACCESS_UPDATE)
            out->lines[at].updates =
                MAX(out->lines[at].updates, lane_count(lanes_at(access, address)));
    }
    for (uint32_t i = 0; i < out->line_count; i++) {
        for (int sector = 0; sector < LINE_SECTORS; sector++) {
            out->lines[i].sectors |= (bytes[i][sector] != 0) << sector;
            out->lines[i].whole_sectors |= (bytes[i][sector] == UINT32_MAX) << sector;
        }
    }
}

static void describe_remote(struct sampled_request *out, const struct warp *warp,
                            const struct access *access) {
    struct access remote = *access;
    EACH_LANE (lane, access->lanes)
        if (remote_rank(warp, access, lane) == warp->block->rank)
            remote.lanes &= ~lane_bits[lane];
    list_lines(out, &remote);
    for (uint32_t i = 0; i < out->line_count; i++)
        out->remote_sectors += lane_count(out->lines[i].sectors);
    out->remote_lines = out->line_count;
    out->line_count = 0;
}

static void describe_global(struct sampled_request *out, const struct warp *warp,
                            const struct access *access) {
    const struct allocation *allocation =
        heap_below(warp->host_thread->launch->heap, access->address[first_lane(access->lanes)]);
    out->allocation = allocation->address;
    out->allocation_bytes = allocation->size_bytes;
    list_lines(out, access);
    out->is_irregular = out->line_count > MOST_REGULAR_DISTANCES + 1 && is_irregular(access);
}

// Starts to describe a request from a line of the PTX. Returns false if the sampler does not want
// it.
static bool start_request(struct sampled_request *out, const struct warp *warp,
                          uint32_t text_line) {
    const struct sampler *sampler = warp->host_thread->launch->sample->sampler;
    if (!sampled_warp_of(warp)->listener || text_line >= sampler->line_count ||
        !sampler->lines[text_line].request_bytes)
        return false;
    memset(out, 0, offsetof(struct sampled_request, lines));
    out->text_line = text_line;
    out->execution = warp->executed;
    return true;
}

static void send_request(const struct warp *warp, const struct sampled_request *request) {
    struct sampled_warp *sampled = sampled_warp_of(warp);
    sampled->extra_work += request->line_count;
    warp->host_thread->launch->sample->sampler->requested(sampled->listener, request);
}

void sample_see_request(struct warp *warp, struct access *access) {
    const struct sampler *sampler = warp->host_thread->launch->sample->sampler;
    const uint32_t text_line = access->instruction->text_line;
    struct sampled_request request;
    if (!start_request(&request, warp, text_line))
        return;
    request.space = access->space;
    request.is_store = access->kind != ACCESS_LOAD;
    request.flags = access->instruction->reads_flag ? count_addresses(access) : 0;
    request.size_bytes = lane_count(access->lanes) * access->bytes;
    if (access->space == SPACE_CONSTANT || access->space == SPACE_LOCAL ||
        access->space == SPACE_PARAM) {
        request.passes = count_addresses(access);
    } else {
        count_passes(&request, access, MAX(access->bytes, sampler->lines[text_line].request_bytes));
    }
    if (access->space == SPACE_GLOBAL && access->instruction->order == ORDER_ASYNC &&
        access->instruction->class == CLASS_GLOBAL && !access->instruction->skips_l1)
        request.repeats = count_repeats(access);
    if (access->kind == ACCESS_UPDATE) {
        struct serial_traffic updates = {0};
        count_atomic(&updates, access);
        request.updates = 1 + (uint32_t)updates.extra_passes;
    }
    if (access->space == SPACE_SHARED && access->bytes == SECTOR_BYTES / 2)
        EACH_LANE (lane, access->lanes & access->lanes >> 1 & 0x55555555)
            request.splits_sectors |=
                access->address[lane] / SECTOR_BYTES != access->address[lane + 1] / SECTOR_BYTES;
    if (access->space == SPACE_SHARED && warp->cluster->block_count > 1)
        describe_remote(&request, warp, access);
    request.address = access->address[0];
    if (access->space == SPACE_GLOBAL)
        describe_global(&request, warp, access);
    send_request(warp, &request);
}

static void add_sector(struct sampled_request *request, uint64_t sector) {
    uint32_t at = 0;
    while (at < request->line_count && request->lines[at].line != sector / LINE_SECTORS)
        at++;
    if (at == request->line_count)
        request->lines[request->line_count++] =
            (struct sampled_line){.line = sector / LINE_SECTORS};
    request->lines[at].whole_sectors = request->lines[at].sectors |= 1U << sector % LINE_SECTORS;
}

// The request is said to use all of its sectors, since neighbouring warps use the rest of them.
void sample_see_texels(struct warp *warp, const struct sampled_texels *texels) {
    struct sampled_request request;
    if (!start_request(&request, warp, TEXEL_LINE))
        return;
    request.passes = texels->passes;
    request.is_store = texels->instruction->role == ROLE_STORE;
    request.space = texels->sector_count ? SPACE_GLOBAL : SPACE_GENERIC;
    request.size_bytes = texels->sector_count * SECTOR_BYTES;
    for (uint32_t i = 0; i < texels->sector_count; i++)
        add_sector(&request, texels->sectors[i]);
    if (texels->sector_count) {
        const struct allocation *allocation =
            heap_below(warp->host_thread->launch->heap, texels->address);
        request.allocation = allocation->address;
        request.allocation_bytes = allocation->size_bytes;
        request.address = texels->sectors[0] * SECTOR_BYTES;
    }
    send_request(warp, &request);
}
