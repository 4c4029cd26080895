// The two rules of the async proxy: a fence before it reads, and a wait before a tile is refilled.
#include "common/random.h"
#include "tests/support/simulate.h"

// A warpgroup multiplies the first 256 bytes of `tile`, which its first 64 threads fill.
#define START                                                                                      \
    "cvt.u64.u32 %rd1, base; shr.u64 %rd1, %rd1, 4; or.b64 %rd1, %rd1, 0x80000;"                   \
    "setp.lt.u32 %p0, t, 64; mov.b32 %r1, 0;"
#define FILL(value) "@%p0 st.shared.u32 [cell], " #value ";"
#define FENCE "fence.proxy.async.shared::cta;"
#define SYNC "bar.sync 0;"
#define PRODUCT                                                                                    \
    "wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"                  \
    "{%f0, %f1, %f2, %f3}, {%r1, %r1, %r1, %r1}, %rd1, 0, 1, 1, 0;"
#define COMMIT "wgmma.commit_group.sync.aligned;"
#define AWAIT(kept) "wgmma.wait_group.sync.aligned " #kept ";"
// Line 1 fills, and line 2 multiplies.
#define RUNNING START FILL(1) FENCE SYNC "\n" PRODUCT

static const char *found_in(const char *body) {
    return SIMULATE(body, .threads = 128, .blocks = 3)->found;
}

TEST(a_product_sees_a_store_only_after_a_proxy_fence) {
    const char *body = RUNNING COMMIT AWAIT(0);
    CHECK_TEXT(found_in(body), "");
    CHECK_TEXT(found_in(replaced(body, FENCE, "fence.proxy.async;")), "");
    const char *one_way = "fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster;";
    CHECK_TEXT(found_in(replaced(body, FENCE, one_way)), "");
    CHECK_TEXT(found_in(replaced(body, FENCE SYNC, SYNC FENCE)), "");
    CHECK_TEXT(found_in(replaced(body, FENCE, "fence.proxy.async.global;")), "unfenced:2");
    CHECK_TEXT(found_in(replaced(body, FENCE, "fence.acq_rel.gpu;")), "unfenced:2");
    CHECK_TEXT(found_in(replaced(body, FILL(1) FENCE, FENCE SYNC FILL(1))), "unfenced:2");
    CHECK_CONTAINS(
        SIMULATE(replaced(body, FENCE, ""), .threads = 128)->hazards[0].seen,
        "reads byte 0 of shared `tile`, which was stored on line 1, with no proxy fence");
}

TEST(so_does_a_bulk_store) {
    const char *body = "st.shared.u32 [cell], t;" FENCE SYNC "setp.eq.u32 %p0, t, 0;\n"
                       "@%p0 cp.async.bulk.global.shared::cta.bulk_group [out], [tile], 128;";
    CHECK_TEXT(SIMULATE(body)->found, "");
    CHECK_TEXT(SIMULATE(replaced(body, FENCE, ""))->found, "unfenced:2");
}

TEST(a_barrier_does_not_wait_for_a_product) {
    CHECK_TEXT(found_in(RUNNING COMMIT AWAIT(0) SYNC "\n" FILL(2)), "");
    CHECK_TEXT(found_in(RUNNING COMMIT SYNC "\n" FILL(2) SYNC AWAIT(0)), "in-use:3");
    CHECK_TEXT(found_in(RUNNING AWAIT(0) SYNC "\n" FILL(2)), "in-use:3");
    CHECK_TEXT(found_in(RUNNING COMMIT SYNC "\n" FILL(1) SYNC AWAIT(0)), "");
    CHECK_CONTAINS(SIMULATE(RUNNING SYNC "\n" FILL(2), .threads = 128)->hazards[0].seen,
                   "of shared `tile` while the product on line 2 may be reading it");
}

// A fifth warp refills the tile. It is held back until all of the products have been waited for,
// by a loop that orders nothing.
TEST(a_release_before_the_wait_is_found_however_late_the_refill_comes) {
    const char *body = START FILL(1) FENCE SYNC
        "setp.ge.u32 %p1, t, 128; @%p1 bra producer;\n" PRODUCT COMMIT
        "bar.arrive 1, 160;" AWAIT(0) "bra end;\n"
                                      "producer: bar.sync 1, 160; mov.u32 %r2, 0;"
                                      "nap: nanosleep.u32 1000; add.u32 %r2, %r2, 1; setp.lt.u32 "
                                      "%p2, %r2, 8; @%p2 bra nap;"
                                      "st.shared.u32 [tile], 2; end:";
    CHECK_TEXT(SIMULATE(body, .threads = 160)->found, "in-use:3");
    body = replaced(body, "bar.arrive 1, 160;" AWAIT(0), AWAIT(0) "bar.arrive 1, 160;");
    CHECK_TEXT(SIMULATE(body, .threads = 160)->found, "");
}

TEST(a_wait_covers_a_product_if_it_keeps_no_more_groups_than_came_after) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        const int later = (int)(random_bits(seed, 0) % 4), kept = (int)(random_bits(seed, 1) % 5);
        const char *body = RUNNING COMMIT;
        for (int i = 0; i < later; i++)
            body = format("%s%s", body, COMMIT);
        body = format("%s wgmma.wait_group.sync.aligned %d;%s", body, kept, SYNC "\n" FILL(2));
        CHECK_TEXT(found_in(body), kept <= later ? "" : "in-use:3");
    }
}
