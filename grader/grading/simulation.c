#include "grader/grading/simulation.h"

#include <time.h>

#include "common/text.h"

// In warp instructions. One thread that does all of a lab's work stays within it, and an endless
// loop uses it up in a few seconds.
static const double checked_budget = 60e6;
// For work that is slow to simulate and yet takes few instructions, such as filling memory.
enum { PROCESSOR_LIMIT_S = 60 };
static const uint64_t memory_limit_bytes = 2 * (uint64_t)GRADED_SCRATCH_LIMIT_BYTES;

struct simulation *simulation_new(const struct grading *grading, const char *folder,
                                  GError **error) {
    struct program *program = program_open(folder, grading->grader->toolchain, error);
    if (!program)
        return NULL;
    struct simulation *simulation = g_new0(struct simulation, 1);
    simulation->grading = grading;
    simulation->program = program;
    simulation->recording = recording_start(grading->card, program, &simulation->findings);
    simulation->output = g_string_new("");
    return simulation;
}

static void stop(struct simulation *simulation) {
    if (!simulation->is_running)
        return;
    g_autofree char *output = process_output(&simulation->trial.host.process, 4096);
    g_string_append(simulation->output, output);
    trial_close(&simulation->trial);
    simulation->trial.device->ops->close(simulation->trial.device);
    simulation->is_running = false;
}

// A worker is a process of its own, so all its processor time is this task's.
bool simulation_check_time(struct findings *findings) {
    if (clock() < PROCESSOR_LIMIT_S * CLOCKS_PER_SEC)
        return true;
    findings_add(findings, FINDING_TIMEOUT, NOWHERE,
                 "Simulating takes more than the limit of %d s, where the reference needs a few. "
                 "Look for a loop that never ends, or a grid far larger than the data.",
                 PROCESSOR_LIMIT_S);
    return false;
}

static bool on_progress(void *recording, G_GNUC_UNUSED const struct ptx_kernel *kernel,
                        G_GNUC_UNUSED uint64_t blocks_done, G_GNUC_UNUSED uint64_t block_count) {
    return simulation_check_time(((struct recording *)recording)->findings);
}

bool simulation_keep_running(struct simulation *simulation, GError **error) {
    if (simulation->is_running && !simulation->trial.is_over)
        return true;
    stop(simulation);
    const struct grading *grading = simulation->grading;
    struct sim_options options = {*grading->card, grading->sim_threads, memory_limit_bytes,
                                  recording_observer(&simulation->recording)};
    options.observer.progressed = on_progress;
    struct device *device = sim_open(&options);
    sim_set_budget(device, (uint64_t)checked_budget);
    simulation->is_running = trial_open_timed(&simulation->trial, device, simulation->program,
                                              grading->grader->toolchain, &simulation->findings,
                                              simulation->timekeeper, error);
    if (!simulation->is_running)
        device->ops->close(device);
    return simulation->is_running;
}

void simulation_free(struct simulation *simulation) {
    stop(simulation);
    recording_end(&simulation->recording);
    program_free(simulation->program);
    g_string_free(simulation->output, true);
    g_free(simulation);
}

void simulation_check_printing(struct findings *findings, const struct simulation *simulation) {
    if (simulation->recording.printed->len >= HOST_OUTPUT_LIMIT_BYTES)
        findings_add(findings, FINDING_TOO_MUCH_OUTPUT, NOWHERE,
                     "The kernels print more than the limit of %d MiB. Every thread runs a printf, "
                     "so put it under a test such as if (blockIdx.x == 0 && threadIdx.x == 0).",
                     HOST_OUTPUT_LIMIT_BYTES >> 20);
}

bool simulation_is_hopeless(const struct findings *findings) {
    return findings_have(findings, FINDING_TIMEOUT) ||
           findings_have(findings, FINDING_UNSUPPORTED) ||
           findings_have(findings, FINDING_TOO_MUCH_OUTPUT);
}

void simulation_take_output(char *out, size_t out_bytes, struct simulation *simulation) {
    stop(simulation);
    text_format(out, out_bytes, "%.500s%.1000s", simulation->output->str,
                simulation->recording.printed->str);
}
