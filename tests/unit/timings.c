// The constants of the time model, from common/timings.ini.
#include "grader/prediction/machine.h"

#include "grader/toolchain/kit.h"
#include "tests/support/run.h"

static struct machine machine_named(const char *name) {
    const struct card card = card_named(name);
    struct machine machine;
    REQUIRE(kit_open(NULL) && machine_read(&machine, &card, NULL));
    return machine;
}

TEST(a_card_gets_its_constants_under_the_name_that_its_driver_gives) {
    struct card card = card_named("H200");
    g_strlcpy(card.name, "NVIDIA H200", sizeof card.name);
    struct machine machine;
    REQUIRE(kit_open(NULL) && machine_read(&machine, &card, NULL));
    CHECK_NEAR(machine.dram_latency, 620, 0);
}

TEST(a_card_has_its_own_constants_then_its_architectures_then_the_h100s) {
    const struct machine h100 = machine_named("H100"), h200 = machine_named("H200");
    const struct machine a100 = machine_named("A100");
    CHECK(h200.l2_read_bytes_per_cycle > h100.l2_read_bytes_per_cycle);
    CHECK_NEAR(a100.l1_kib, 192, 0);
    CHECK_NEAR(a100.l2_read_bytes_per_cycle, 108 * a100.l2_bytes_per_sm_cycle, 1e-9);
    CHECK_NEAR(a100.shared_latency, h100.shared_latency, 0);
#define CHECK_GIVEN(name) CHECK(a100.name > 0);
    MACHINE_CONSTANTS(CHECK_GIVEN)
#undef CHECK_GIVEN
}
