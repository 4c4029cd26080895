// Cards, their peaks, the roofline and occupancy.
#include "common/occupancy.h"
#include "common/random.h"
#include "common/roofline.h"
#include "tests/support/run.h"

TEST(peaks_match_the_datasheets) {
    const struct card a100 = card_named("a100-sxm"), h100 = card_named("H100");
    CHECK_NEAR(card_peak_flops(&a100, PRECISION_FP32, a100.clock_mhz), 19.5e12, 0.05e12);
    CHECK_NEAR(card_peak_flops(&a100, PRECISION_FP64, a100.clock_mhz), 9.7e12, 0.05e12);
    CHECK_NEAR(card_peak_tensor_flops(&a100, a100.clock_mhz), 311.9e12, 0.05e12);
    CHECK_NEAR(card_peak_flops(&h100, PRECISION_FP32, h100.clock_mhz), 66.9e12, 0.05e12);
    CHECK_INT(card_named("gtx1650").tensor_flops_per_clock, 0);
}

TEST(every_listed_card_can_be_read) {
    g_autoptr(GKeyFile) file = g_key_file_new();
    REQUIRE(g_key_file_load_from_file(file, "common/cards.ini", 0, NULL));
    g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
    for (char **name = names; *name; name++)
        CHECK_TEXT(card_named(*name).name, *name);
}

TEST(an_unknown_architecture_has_no_peak_rather_than_a_guess) {
    struct card card = card_named("H100");
    card.capability = 135;
    card_set_rates(&card);
    const struct roofline roofs =
        roofline_of(&card, &(struct work){.flops[PRECISION_FP32] = 1e9}, 1000);
    CHECK_NEAR(roofline_seconds(&roofs), 0, 0);
}

TEST(a_card_added_in_a_windows_editor_is_read_and_a_slip_in_one_is_named) {
    const char *text = "\xef\xbb\xbf[Mine]\r\ncapability=8.6\r\nsms = 28 \r\nclock_mhz = 1777\r\n"
                       "bandwidth_gbs = 360\r\nbus_bits = 192\r\nmemory_gib = 12\r\nl2_mib = 3";
    struct card card;
    CHECK(card_find(&card, write_file(NULL, "cards.ini", text), "mine", NULL));
    CHECK_NEAR(card_peak_flops(&card, PRECISION_FP32, 1777), 2.0 * 128 * 28 * 1777e6, 0);
    g_autoptr(GError) error = NULL;
    REQUIRE(!card_find(&card, write_file(NULL, "cards.ini", replaced(text, "1777", "1,777")),
                       "mine", &error));
    CHECK_CONTAINS(error->message, "in [Mine], `clock_mhz` must be a plain number");
}

TEST(the_roofline_takes_the_slower_of_arithmetic_and_memory) {
    const struct card card = card_named("T4"); // 40 SMs x 64 lanes, and 2 for fp64; 320 GB/s
    const struct work work = {.flops = {0, 5.12e9, 3.2e8}, .bytes = 3.2e8};
    const struct roofline roofs = roofline_of(&card, &work, 1000);
    CHECK_NEAR(roofs.memory_s, 1e-3, 1e-12);
    CHECK_NEAR(roofline_seconds(&roofs), 2e-3, 1e-12);
    CHECK_TEXT(roofs.compute_unit, "fp64");
}

TEST(occupancy_names_what_limits_it) {
    const struct card card = card_named("H100");
    const struct {
        int threads, registers, shared_bytes, blocks;
        const char *limit;
    } cases[] = {
        {32, 16, 0, 32, "blocks"},
        {768, 16, 0, 2, "threads"},
        {256, 33, 0, 6, "registers"}, // 33 round up to 40
        {128, 16, 24000, 9, "shared memory"},
        {1024, 72, 0, 0, "registers"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct occupancy got =
            occupancy_of(&card, cases[i].threads, cases[i].registers, cases[i].shared_bytes);
        CHECK_INT(got.blocks, cases[i].blocks);
        CHECK_TEXT(got.limited_by, cases[i].limit);
    }
}

TEST(the_blocks_that_are_said_to_fit_do_fit) {
    const struct card card = card_named("RTX 3090");
    for (uint64_t draw = 0; draw < 2000; draw++) {
        const int threads = 1 + (int)(random_bits(1, draw) % 1024);
        const int registers = 1 + (int)(random_bits(2, draw) % 255);
        const int shared_bytes = (int)(random_bits(3, draw) % 40000);
        const int blocks = occupancy_of(&card, threads, registers, shared_bytes).blocks;
        CHECK(blocks * threads <= card.sm_max_threads &&
              blocks * threads * registers <= SM_REGISTERS &&
              blocks * shared_bytes <= card.sm_shared_bytes);
        CHECK((blocks > 0) == (threads <= occupancy_max_threads(registers)));
    }
}
