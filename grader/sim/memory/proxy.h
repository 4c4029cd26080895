// Hopper's tensor cores and copy engine reach shared memory by a way of their own, which PTX calls
// the async proxy. That brings two rules which barriers do not cover:
//
// - it sees a thread's store only after a fence.proxy.async;
// - a wgmma reads its operands at any time until the wait for its group.
//
// This errs toward silence: a fence in any thread of the block counts for all of them.
#ifndef GRADER_SIM_MEMORY_PROXY_H
#define GRADER_SIM_MEMORY_PROXY_H

#include "grader/sim/memory/race.h"

// A block has one only if its program reads shared memory in that way. g_free frees it.
struct proxy;

// NULL if there is no memory.
struct proxy *proxy_new(uint32_t shared_bytes);
size_t proxy_size_bytes(uint32_t shared_bytes);

// All the stores so far can now be seen. `proxy` may be NULL.
void proxy_fence(struct proxy *proxy);

// Any access to the shared memory of a block that has one. The `unchanged` lanes stored what was
// already there.
void proxy_check(struct warp *warp, const struct access *access,
                 const struct shared_request *request, uint32_t unchanged);

// The product that made this request has been waited for, as far as these lanes go.
void proxy_finish_product(struct warp *warp, const struct instruction *product,
                          struct shared_request request, uint32_t lanes);

// For an access that races with one on `line`: reports it and is true, if that was a product's.
bool proxy_explain_race(struct warp *warp, const struct access *access, uint32_t lane,
                        uint32_t offset, uint32_t line);

#endif
