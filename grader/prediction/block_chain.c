#include "grader/prediction/block_chain.h"

#include <math.h>

#include "grader/sim/sample.h"

// Fewer links may be one of many short chains, as when a few blocks add to one tile in turn.
enum { LEAST_LINKS = 16 };
enum { VALUE_BYTES = 16 }; // the most that one lane can store

static bool touches_any(const struct sampled_request *request, const struct chain_link *link) {
    for (uint32_t i = 0; i < link->published_count; i++) {
        const uint64_t sector = link->published[i] / SECTOR_BYTES;
        for (uint32_t j = 0; j < request->line_count; j++)
            if (request->lines[j].line == sector / LINE_SECTORS &&
                request->lines[j].sectors >> sector % LINE_SECTORS & 1)
                return true;
    }
    return false;
}

static bool has_published(const struct chain_link *link, uint64_t address) {
    for (uint32_t i = 0; i < link->published_count; i++)
        if (link->published[i] == address)
            return true;
    return false;
}

static void see_poll(struct block_chain *chain, struct chain_warp *warp,
                     const struct sampled_request *request) {
    struct chain_link *link = &chain->running;
    link->is_barrier |= warp->waits == 0 && request->address == warp->last_published;
    link->awaits_previous = link->awaits_previous || touches_any(request, &chain->previous);
    warp->waits += !warp->is_waiting;
    warp->is_waiting = true;
    if (request->flags > link->wait.flags) {
        link->wait.flags = request->flags;
        link->wait.lines = request->line_count;
        link->wait.polls_by_atomics = request->is_store;
    }
}

// A value is early if the block has not polled yet, or if the block replaces it later. A word that
// all the blocks share, such as the number of the next tile, is no item's own part.
static void see_value(struct block_chain *chain, struct chain_warp *warp, uint64_t address) {
    struct chain_link *link = &chain->running;
    warp->is_owner |= warp->waits > 0;
    warp->last_published = address;
    if (link->published_count == MOST_PUBLISHED)
        return;
    const bool is_again = has_published(link, address);
    link->publishes_early |=
        (link->wait.flags == 0 || is_again) && !has_published(&chain->previous, address);
    if (!is_again)
        link->published[link->published_count++] = address;
}

void chain_see_request(struct block_chain *chain, struct chain_warp *warp,
                       const struct sampled_request *request) {
    if (request->space != SPACE_GLOBAL)
        return;
    if (request->flags > 0) {
        see_poll(chain, warp, request);
    } else if (request->is_store) {
        warp->is_waiting = false;
        if (request->size_bytes <= VALUE_BYTES)
            see_value(chain, warp, request->address);
    }
}

void chain_end_warp(struct block_chain *chain, const struct chain_warp *warp, double length_scale) {
    struct chain_wait *wait = &chain->running.wait;
    wait->items = fmax(wait->items, warp->waits * length_scale);
    wait->fences =
        fmax(wait->fences, round((double)warp->fences / MAX(warp->waits, 1)) * (warp->waits > 0));
    wait->owners += warp->is_owner;
    wait->pollers += warp->waits > 0;
}

void chain_end_block(struct block_chain *chain) {
    const bool is_link = chain->running.awaits_previous && !chain->running.is_barrier;
    chain->block_count++;
    chain->links += is_link;
    chain->serial_links += is_link && !chain->running.publishes_early;
    chain->previous = chain->running;
    chain->running = (struct chain_link){0};
}

// The first block has nothing to wait for.
static bool is_unbroken(const struct block_chain *chain) {
    return chain->links + 1 == chain->block_count && chain->previous.wait.items > 0 &&
           !chain->previous.is_barrier;
}

bool chain_is_undecided(const struct block_chain *chain) {
    return is_unbroken(chain) && chain->links * chain->previous.wait.items < LEAST_LINKS;
}

struct chain_wait chain_wait_of(const struct block_chain *chain) {
    if (!is_unbroken(chain) || chain_is_undecided(chain))
        return (struct chain_wait){.kind = CHAIN_NONE};
    struct chain_wait wait = chain->previous.wait;
    wait.kind = chain->serial_links == chain->links ? CHAIN_SERIAL : CHAIN_LOOK_BACK;
    wait.owners = MAX(wait.owners, 1);
    // If the last block read the flags of all the blocks before it, a later one uses a whole warp.
    if (wait.flags > 1 && wait.flags + 1 == chain->block_count) {
        wait.lines = (wait.lines * WARP_SIZE + wait.flags - 1) / wait.flags;
        wait.flags = WARP_SIZE;
    }
    return wait;
}

// Returns the cycles of one trip of a look-back, in which a warp reads one request's flags. With
// fences, the values are a second read. An owner fences its two writes, so a third fence is its
// reader's. A warp's load is slow while others write to its lines, and an atomic is not. But
// atomics and fences wait for those of the other warps that poll for the same item.
static double trip_cycles(struct chain_wait wait, const struct machine *machine) {
    double reads = 1 + (wait.fences > 0);
    if (!wait.polls_by_atomics && wait.flags > 1)
        reads += 1 + machine->poll_line_cost * (sqrt((double)wait.flags / wait.lines) - 1);
    const double other_pollers = (double)wait.pollers / wait.owners - 1;
    return reads * machine->poll_latency + (wait.fences > 2) * machine->poll_fence_cycles +
           (wait.polls_by_atomics || wait.fences > 0) * other_pollers *
               machine->other_poller_cycles;
}

// While an item makes one trip, `rate * trip` later items start, and they need `rate * trip /
// flags` further trips to pass them. So an item lives for `fixed + rate * trip * trip / flags`
// cycles. By Little's law, the rate times that life is the number of items that run at once.
static double look_back_cycles(struct chain_wait wait, const struct machine *machine, double items,
                               double at_once, double cycles) {
    const double trip = trip_cycles(wait, machine), growth = trip * trip / wait.flags;
    const double fixed = cycles * at_once / items + trip;
    const double rate = (sqrt(fixed * fixed + 4 * growth * at_once) - fixed) / (2 * growth);
    return items / rate;
}

// In a serial chain, each item's value has to travel to L2, and from there to the next item.
static double link_cycles(struct chain_wait wait, const struct machine *machine) {
    return (1 + (wait.fences > 0)) * machine->poll_latency + wait.fences * machine->fence_cycles;
}

double chain_cycles(struct chain_wait wait, const struct machine *machine, double blocks,
                    double at_once, double cycles) {
    const double items = blocks * wait.owners * wait.items;
    if (wait.kind == CHAIN_LOOK_BACK)
        return look_back_cycles(wait, machine, items, at_once * wait.owners, cycles);
    return wait.kind == CHAIN_SERIAL ? fmax(cycles, items * link_cycles(wait, machine)) : cycles;
}
