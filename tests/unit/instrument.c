// Instrumented PTX, run on the simulator, has to add up the work that arithmetic says it does.
#include "grader/measure/instrument.h"

#include <math.h>

#include "grader/measure/launches.h"
#include "tests/support/simulate.h"

enum { THREADS = 70 };

static const uint64_t *totals_of(const char *functions, const char *body) {
    const char *text = format(
        ".version 8.0\n.target sm_80\n.address_size 64\n"
        ".global .align 16 .b8 data[2048];\n%s\n.visible .entry k()\n{\n"
        ".reg .b32 t, r; .reg .b64 a, g; .reg .f32 x, y; .reg .f64 d; .reg .pred p;\n"
        ".shared .align 16 .b8 tile[2048];\nmov.u32 t, %%tid.x; mov.f32 x, 1.0;\n%s\nret;\n}\n",
        functions, body);
    struct ptx_module *plain = ptx_parse(text, strlen(text), NULL, NULL);
    REQUIRE(plain);
    g_autoptr(GHashTable) resources =
        resources_parse("ptxas info    : Function properties for k\n");
    g_autofree char *counted_text = instrument_ptx(text, plain, resources);
    struct ptx_module *counted = ptx_parse(counted_text, strlen(counted_text), NULL, NULL);
    REQUIRE(counted);

    struct device *device = open_simulator(1, (struct sim_observer){0});
    struct device_launch launch = {.grid = {1, 1, 1}, .block = {THREADS, 1, 1}};
    void *module;
    device_address address;
    size_t size_bytes;
    static uint64_t rows[TAP_ROWS][TAP_ROW_BYTES / sizeof(uint64_t)];
    REQUIRE(!device->ops->load(&module, device, &(struct device_code){.ptx = counted}) &&
            !device->ops->find_kernel(&launch.kernel, device, module, "k") &&
            !device->ops->find_variable(&address, &size_bytes, device, module, TAP_TOTALS) &&
            !device->ops->launch(device, &launch) &&
            !device->ops->download(rows, device, address, sizeof rows));
    device->ops->close(device);
    ptx_free(counted);
    ptx_free(plain);
    for (int row = 1; row < TAP_ROWS; row++)
        for (int total = 0; total < TAP_TOTAL_COUNT; total++)
            rows[0][total] += rows[row][total];
    return rows[0];
}

TEST(a_loop_is_counted_for_as_long_as_each_thread_stays_in_it) {
    const uint64_t *totals =
        totals_of("", "mov.u32 r, 0; add.f32 x, x, x;\n"
                      "again: fma.rn.f32 x, x, x, x; sqrt.rn.f32 x, x; add.u32 r, r, 1;\n"
                      "setp.le.u32 p, r, t; @p bra again; cvt.f64.f32 d, x; mul.f64 d, d, d;");
    CHECK_INT(totals[TAP_FP32], THREADS + 3 * THREADS * (THREADS + 1) / 2);
    CHECK_INT(totals[TAP_FP64], THREADS);
}

TEST(a_guarded_instruction_counts_only_where_its_guard_holds) {
    const uint64_t *totals =
        totals_of("", "setp.lt.u32 p, t, 5; @p fma.rn.f32 x, x, x, x;\n"
                      "@!p add.f16x2 r, t, t; @p ld.global.v2.f32 {x, y}, [data];");
    CHECK_INT(totals[TAP_FP32], 2 * 5);
    CHECK_INT(totals[TAP_FP16], 2 * (THREADS - 5));
    CHECK_INT(totals[TAP_LOADED_BYTES], 8 * 5);
}

TEST(a_generic_access_counts_only_where_it_is_global) {
    const uint64_t *totals =
        totals_of("", "cvta.shared.u64 a, tile; cvta.global.u64 g, data;\n"
                      "setp.lt.u32 p, t, 9; @p mov.u64 a, g; st.f32 [a+4], x;\n"
                      "st.shared.f32 [tile], x; cp.async.cg.shared.global [tile+16], [data], 16;");
    CHECK_INT(totals[TAP_STORED_BYTES], 4 * 9);
    CHECK_INT(totals[TAP_LOADED_BYTES], 16 * THREADS);
}

TEST(a_sector_is_distinct_once_for_reading_and_once_for_writing) {
    const uint64_t *totals = totals_of(
        "",
        "mov.u64 g, data; mad.wide.u32 a, t, 4, g; ld.global.f32 x, [a]; ld.global.f32 y, [a+32];\n"
        "setp.lt.u32 p, t, 9; @p st.global.f32 [a], x; @!p ld.global.f32 y, [data+1024];\n"
        "cp.async.cg.shared.global [tile+16], [data+2016], 16; st.shared.f32 [tile], x;");
    // The loads cover bytes 0 to 311, which is 10 sectors, and two sectors further on.
    CHECK_INT(totals[TAP_DISTINCT_READ_BYTES], 32 * 12);
    CHECK_INT(totals[TAP_DISTINCT_WRITTEN_BYTES], 32 * 2); // 36 bytes
    CHECK_INT(totals[TAP_UNMAPPED_BYTES], 0);
}

TEST(only_distinct_bytes_that_l2_cannot_hold_have_a_share_of_dram) {
    const struct card card = {.bandwidth_gbs = 1000, .l2_bytes = 50000000};
    struct measured_launch launch = {.time_s = 1e-3,
                                     .totals = {[TAP_LOADED_BYTES] = 9000000000,
                                                [TAP_DISTINCT_READ_BYTES] = 200000000,
                                                [TAP_DISTINCT_WRITTEN_BYTES] = 40000000}};
    CHECK_NEAR(dram_share(&launch, &card), 0.24, 1e-12);
    launch.time_s = 2e-4;
    CHECK(isnan(dram_share(&launch, &card)));
    launch.totals[TAP_DISTINCT_READ_BYTES] = 0;
    CHECK(isnan(dram_share(&launch, &card)));
    launch.totals[TAP_UNMAPPED_BYTES] = 512;
    CHECK(isnan(distinct_bytes(&launch)));
}

TEST(a_function_is_counted_and_what_follows_a_thread_s_exit_in_it_is_not) {
    const uint64_t *totals = totals_of(
        ".func f() { .reg .b32 t; .reg .f32 x; .reg .pred p; mov.f32 x, 1.0; mul.f32 x, x, x;\n"
        "mov.u32 t, %tid.x; setp.ge.u32 p, t, 10; @p exit; ret; }",
        "add.f32 x, x, x; call f; add.f32 x, x, x;");
    CHECK_INT(totals[TAP_FP32], 2 * THREADS + 10);
}

TEST(timed_launches_take_the_counts_of_their_twins_in_order) {
    const char text[] = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }";
    struct device_code unit = {.ptx = ptx_parse(text, strlen(text), NULL, NULL)};
    const struct program program = {.unit_count = 1, .units = &unit};
    static struct findings findings;
    g_autoptr(GArray) timed =
        launches_parse(&findings,
                       "0 k 1 1 1 32 1 1 1500 0 0 0 0 0 0 0 0 0 0\nfailed k invalid argument\n"
                       "0 k 2 1 1 32 1 1 2500 0 0 0 0 0 0 0 0 0 0\n0 k 1 1 1 32 1 1 3500 0 0 0 0 0 "
                       "0 0 0 0 0\n0 k 1 1 1 32",
                       &program);
    g_autoptr(GArray) counted = launches_parse(
        &findings,
        "0 k 2 1 1 32 1 1 9 0 20 0 0 0 0 0 0 0 0\n0 k 1 1 1 32 1 1 9 0 10 0 0 0 0 0 0 0 0\n",
        &program);
    launches_take_counts(timed, counted);
    REQUIRE(timed->len == 3);
    const struct measured_launch *launches = (const struct measured_launch *)timed->data;
    CHECK_NEAR(launches[0].time_s, 1.5e-6, 0);
    CHECK_INT(launches[0].totals[TAP_FP32], 10);
    CHECK_INT(launches[1].totals[TAP_FP32], 20);
    CHECK(!launches[2].is_counted);
    CHECK_CONTAINS(findings.items[0].message, "A launch of k fails: invalid argument.");
    ptx_free((struct ptx_module *)unit.ptx);
}
