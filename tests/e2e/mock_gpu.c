// The commands that measure, on the mock driver of tests/mock: what they say when they cannot, and
// what they make of a card that computes nothing.
#include "tests/support/machines.h"
#include "tests/support/run.h"

// `words` is a command line, which may start with settings. It runs in `folder`.
static struct run on_mock_in(const char *folder, const char *words) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "env", format("PEAKLAB_LOCK_DIR=%s", folder),
                            mock_driver_setting(), NULL);
    g_auto(GStrv) parts = g_strsplit(words, " ", -1);
    for (char **part = parts; *part; part++)
        g_strv_builder_add(builder, strcmp(*part, "peaklab") == 0 ? peaklab_path() : *part);
    g_strv_builder_add_many(builder, "--json", json_path(), NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return run_program(folder, NULL, (const char *const *)argv);
}

static struct run on_mock(const char *words) {
    const char *folder = new_folder();
    write_file(folder, "empty.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n");
    return on_mock_in(folder, words);
}

static void check_refusal(const char *words, const char *message) {
    const struct run run = on_mock(words);
    if (!(CHECK_INT(run.status, 2) && CHECK_CONTAINS(run.err, message) && CHECK(!run.json)))
        printf("for %s\n", words);
}

static void check_all_refuse(const char *setting, const char *message) {
    const char *const commands[] = {"peak", "roofline", "measure empty.cu", "bench triad"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        check_refusal(format("%s peaklab %s", setting, commands[i]), message);
}

TEST(each_command_says_that_there_is_no_gpu) {
    check_all_refuse("MOCK_INIT=100", "no CUDA-capable device is detected");
}

TEST(each_command_says_that_the_driver_or_the_card_is_too_old) {
    check_all_refuse("MOCK_VERSION=11080", "the NVIDIA driver is too old: it runs CUDA 11");
    check_all_refuse("MOCK_CAPABILITY=61", "the Mock GPU is older than sm_75");
}

TEST(each_command_says_that_the_gpu_is_busy) {
    check_all_refuse("MOCK_BUSY=97", "the Mock GPU is busy: another program has it 97%");
}

TEST(a_gpu_that_is_full_or_reserved_or_that_faults_is_named_as_the_cause) {
    check_refusal("MOCK_FREE_MIB=100 peaklab peak", "of its memory is free, too little");
    check_refusal("MOCK_CONTEXT=46 peaklab peak", "busy or unavailable");
    check_refusal("MOCK_LAUNCH=719 peaklab peak", "the probe fma-fp64 could not run on the Mock");
}

TEST(no_bench_row_gets_a_ratio_from_a_card_that_computes_nothing) {
    const struct run run = on_mock("peaklab bench fma-fp32 triad transpose");
    CHECK_INT(run.status, 1);
    CHECK_TEXT(text_at(run.json, "results/0/state"), "wrong");
    CHECK(json_is_null(at(run.json, "results/0/ratio")));
    CHECK_CONTAINS(codes_of(at(run.json, "kernels/0")), "unwritten-output");
    CHECK(json_is_null(at(run.json, "results/1/ratio")));
    CHECK(json_is_false(at(run.json, "kernels/1/correct"))); // a wrong kernel does not end the run
}

// The mock also has only 288 MiB, which every probe must fit.
TEST(no_probe_gets_a_rate_from_a_card_that_computes_nothing) {
    const struct run run = on_mock("peaklab peak");
    CHECK_INT(run.status, 2);
    CHECK_CONTAINS(run.err, "the probe fma-fp64 is wrong on this GPU");
    CHECK_INT(json_object_size(at(run.json, "probes")), 23);
    const char *name;
    json_t *probe;
    json_object_foreach (at(run.json, "probes"), name, probe) {
        const char *roof = text_at(probe, "roof");
        const bool mock_can = strcmp(roof, "link") == 0 || strcmp(roof, "launch") == 0;
        const char *state = mock_can ? "measured" : strcmp(name, "mma-fp8") ? "wrong" : "lacking";
        if (!CHECK_TEXT(text_at(probe, "state"), state))
            printf("for %s\n", name);
        CHECK(json_is_null(at(probe, "measured")) == !mock_can);
    }
}

TEST(a_card_that_computes_nothing_gets_no_plot) {
    const char *folder = new_folder();
    CHECK_INT(on_mock_in(folder, "peaklab roofline").status, 2);
    CHECK_INT(on_mock_in(folder, "peaklab peak --sustain 1").status, 2);
    CHECK(!exists(folder, "roofline.csv"));
    CHECK(!exists(folder, "sustain.csv"));
}

TEST(no_timings_are_saved_from_a_card_that_is_busy_or_computes_nothing) {
    const char *home = new_folder();
    const char *command = format("PEAKLAB_TIMINGS=%s/timings.ini peaklab peak --timings", home);
    check_refusal(format("MOCK_BUSY=97 %s", command), "the Mock GPU is busy");
    check_refusal(command, "is wrong on this GPU");
    CHECK(!exists(home, "timings.ini"));
}

TEST(the_facts_come_from_the_driver_and_a_rate_from_its_stopwatch) {
    const struct run run = on_mock("peaklab peak --probe launch-queued --probe host-to-device");
    CHECK_INT(run.status, 0);
    CHECK_CONTAINS(run.out, "compute capability 9.0, 2 SMs, 1000 MHz");
    CHECK_CONTAINS(run.out, "PCIe 4 x16\n");
    CHECK_NEAR(number_at(run.json, "roofs/fma-fp32/theoretical"), 2 * 128 * 2 * 1e9, 0);
    CHECK_NEAR(number_at(run.json, "roofs/dram/theoretical"), 2 * 2e9 * 256 / 8, 0);
    CHECK_NEAR(number_at(run.json, "probes/launch-queued/measured"), 256 / 0.02, 0);
    CHECK_NEAR(number_at(run.json, "probes/launch-queued/clock_mhz"), 1500, 0);
    CHECK_NEAR(number_at(run.json, "probes/host-to-device/theoretical"), 31.508e9, 1e6);
}

TEST(a_sustained_run_follows_the_sensors) {
    const char *folder = new_folder();
    const struct run run = on_mock_in(folder, "peaklab peak --sustain 1 --probe launch-queued");
    CHECK_INT(run.status, 0);
    CHECK_CONTAINS(run.out, "123 W      71 C   power cap+thermal\n");
    CHECK_NEAR(number_at(run.json, "sustain/0/power_w"), 123, 0);
    CHECK_CONTAINS(read_file(format("%s/sustain.csv", folder)),
                   ",12800,launches/s,1500,,123,71,power cap+thermal\n");
}

TEST(a_driver_with_no_instant_power_gives_the_mean) {
    const struct run run = on_mock("MOCK_FIELD=3 peaklab peak --sustain 1 --probe launch-queued");
    CHECK_NEAR(number_at(run.json, "sustain/0/power_w"), 99, 0);
}

TEST(without_nvml_the_sensors_are_dashes_and_not_zeros) {
    const struct run run = on_mock("MOCK_NVML=9 peaklab peak --sustain 1 --probe launch-queued");
    CHECK_INT(run.status, 0);
    CHECK_CONTAINS(run.out, "A dash is a figure that NVML does not give");
    CHECK(json_is_null(at(run.json, "sustain/0/power_w")));
}

TEST(what_a_card_lacks_is_said) {
    const struct run run = on_mock("peaklab peak --probe mma-fp8");
    CHECK_INT(run.status, 0);
    CHECK_CONTAINS(run.out, "this card only emulates mma.sync in fp8");
    check_refusal("MOCK_CAPABILITY=75 peaklab peak --sustain 1 --probe tensor-tf32",
                  "cannot run mma-tf32: not on this card");
}
