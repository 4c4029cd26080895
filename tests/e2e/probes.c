// The probes of `peak` on the simulator: their outputs pass their own checks, they have no hazard,
// and the work that a rate is made from is the work that the simulator counts.
#include "grader/peak/trials.h"
#include "grader/sim/sim.h"
#include "grader/toolchain/kit.h"
#include "grader/toolchain/kit_program.h"
#include "tests/support/run.h"

enum { ROOM_BYTES = 5 * TILE_BYTES, STEPS = 3 };

static void keep_counts(void *context, const struct launch_profile *profile) {
    *(struct counts *)context = profile->total;
    CHECK_TEXT(profile->hazard_count ? profile->hazards[0].seen : "", "");
}

static double work_in(const struct counts *counts, const struct probe *probe) {
    switch (roof_named(probe->roof)->part) {
    case PART_FMA:
        return (double)(counts->flops[PRECISION_FP16] + counts->flops[PRECISION_FP32] +
                        counts->flops[PRECISION_FP64]);
    case PART_TENSOR:
        return (double)counts->tensor_flops;
    case PART_SHARED:
        CHECK_INT(counts->shared_load.extra_passes, 0);
        return (double)counts->shared_load.requests * WARP_SIZE * 16;
    default:
        return (double)(counts->global_load.sectors + counts->global_store.sectors) * SECTOR_BYTES;
    }
}

static bool passes_after(struct workload *workload, uint32_t steps_run, uint32_t steps_due) {
    workload->job.steps = steps_run;
    workload_reset(workload);
    workload_queue(workload);
    workload->job.steps = steps_due;
    return workload_check(workload);
}

// Enough for both the unrolled loop and the one that takes what is left, except in wgmma's kernel,
// which has only one.
static uint32_t steps_for(const struct workload *workload) {
    if (workload->probe == &sweep_probe)
        return 16 + STEPS;
    if (workload->probe->method == &wgmma_method)
        return STEPS;
    return workload->most_steps > 1 ? workload->least_steps + STEPS : 1;
}

static bool check_workload(struct workload *workload, const struct counts *counts) {
    const uint32_t steps = steps_for(workload);
    workload->job.steps = steps;
    workload_reset(workload);
    workload_queue(workload);
    return CHECK_NEAR(work_in(counts, workload->probe), workload->work_per_step * steps, 0) &&
           CHECK(passes_after(workload, steps, steps)) &&
           (steps == 1 || CHECK(!passes_after(workload, steps - 1, steps)));
}

static void check_probe(const struct probe *probe, const struct card *card,
                        bool (*check)(struct workload *, const struct counts *)) {
    struct counts counts;
    struct device *device = sim_open(
        &(struct sim_options){*card, 1, 64 << 20, .observer = {&counts, .launched = keep_counts}});
    struct program *program =
        kit_kernels(probe->method->source, card->capability, the_toolchain(), NULL);
    void *module = NULL;
    REQUIRE(program && device->ops->load(&module, device, program->units) == DEVICE_OK);
    struct workload workload = workload_open(probe, device, module, ROOM_BYTES);
    if (!check(&workload, &counts))
        printf("%s on the %s: %s%s\n", probe->name, card->name, workload.complaint,
               device->problem);
    workload_close(&workload);
    device->ops->close(device);
    program_free(program);
}

static struct card two_sms_of(const char *name) {
    struct card card;
    new_folder(); // opens the scratch folder, which compiling needs
    REQUIRE(the_toolchain() && kit_card(&card, name, NULL));
    card.sm_count = 2;
    return card;
}

TEST(each_kernel_does_the_work_that_it_is_credited_with) {
    const struct card card = two_sms_of("H100");
    for (const struct probe *probe = probes; probe->name; probe++)
        if (!probe->method->queue && !probe_obstacle(probe, &card))
            check_probe(probe, &card, check_workload);
    check_probe(&sweep_probe, &card, check_workload);
}

// Each of these has instructions in mma.cu that the H100 does not use.
TEST(so_do_the_tensor_probes_of_older_cards) {
    const char *const names[] = {"T4", "A100", "L4"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct card card = two_sms_of(names[i]);
        for (const struct probe *probe = probes; probe->name; probe++)
            if (probe->method == &mma_method && !probe_obstacle(probe, &card))
                check_probe(probe, &card, check_workload);
    }
}

// Checks a chain's output, and that a sweep touches the sectors that it is credited with.
static bool check_trial(struct workload *workload, const struct counts *counts) {
    const struct trial *trial = (const struct trial *)workload->probe;
    const uint32_t steps = workload->least_steps;
    if (!CHECK(passes_after(workload, steps, steps)))
        return false;
    const uint64_t sectors = counts->global_load.sectors + counts->global_store.sectors;
    const uint32_t run_sectors = MAX(trial->run_threads * 16 / SECTOR_BYTES, 1);
    return !trial->run_threads || strcmp(trial->probe.kernel, "sweep_add") == 0 ||
           CHECK_NEAR(sectors - 1, workload->work_per_step * steps * run_sectors, 0); // 1 is `out`
}

TEST(each_chain_and_sweep_of_the_time_models_constants_does_its_work) {
    const struct card card = two_sms_of("H100");
    for (enum trial_name name = 0; name < BLOCKS_TOGETHER; name++)
        check_probe(&trials[name].probe, &card, check_trial);
}
