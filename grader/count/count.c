#include "grader/count/count.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/analysis/forecast.h"
#include "grader/analysis/slowness.h"
#include "grader/count/review.h"
#include "grader/prediction/saved_timings.h"
#include "grader/process/progress.h"
#include "grader/process/scratch.h"
#include "grader/ptx/kernel_names.h"
#include "grader/runtime/host.h"

// How long a launch is simulated before the estimate of its total time is trusted.
static const double settling_s = 2;

enum { REMINDER_INTERVAL_US = 10 * G_USEC_PER_SEC };

// The progress of the current launch. A process runs one program and one launch at a time.
static struct {
    double limit_s;
    int threads;
    guint launch;    // the index of the launch being watched
    gint64 start_us; // 0 before the first launch
    gint64 reminded_us;
    struct forecaster forecaster;
    char *flat_grid; // the description of the first, or NULL
} watch;

static void refuse_launch(struct launch_log *launch_log, const struct ptx_kernel *kernel,
                          double needed_s, uint64_t block_count) {
    g_autofree char *name = kernel_name(kernel->name);
    findings_add(launch_log->findings, FINDING_UNSUPPORTED,
                 (struct source_place){kernel->file, kernel->line},
                 "Simulating this launch of %s (%s blocks) would take %s s or more, and the limit "
                 "is %.0f s. Run a smaller size and scale the counts up: the intensity, and the "
                 "sectors and conflicts of each request, hardly depend on it. If the size is small "
                 "already, look for a loop that never ends. --time-limit raises the limit.",
                 name, text_count((double)block_count).text, text_count(ceil(needed_s)).text,
                 watch.limit_s);
}

static bool on_progress(void *context, const struct ptx_kernel *kernel, uint64_t blocks_done,
                        uint64_t block_count) {
    struct launch_log *launch_log = context;
    if (!watch.start_us || watch.launch != launch_log->launches->len) {
        watch.launch = launch_log->launches->len;
        watch.start_us = g_get_monotonic_time();
    }
    // Count the blocks in progress as done, so that the estimate errs on the short side.
    const double elapsed_s = (double)(g_get_monotonic_time() - watch.start_us) / G_USEC_PER_SEC;
    const double share = fmin(1, (double)(blocks_done + watch.threads) / (double)block_count);
    const double needed_s = elapsed_s / share;
    if (elapsed_s >= fmin(settling_s, watch.limit_s) && needed_s > watch.limit_s) {
        refuse_launch(launch_log, kernel, needed_s, block_count);
        return false;
    }
    g_autofree char *name = kernel_name(kernel->name);
    if (elapsed_s >= 1 && (blocks_done == 0 || share == 1))
        progress_show("Simulating %.40s: %.0f s so far", name, elapsed_s);
    else if (elapsed_s >= 1)
        progress_show("Simulating %.40s: %.0f%% of its blocks, %.0f s to go", name,
                      100.0 * (double)blocks_done / (double)block_count, needed_s - elapsed_s);
    return true;
}

// Logs a launch, and at intervals prints how many there have been. The program may print between
// launches, so that is an ordinary line, and not a progress line that is overwritten.
static void on_launch(void *context, const struct launch_profile *profile) {
    progress_clear();
    struct launch_log *launch_log = context;
    launch_log_observer(launch_log).launched(launch_log, profile);
    g_autofree char *flat_grid = review_grid(launch_log->findings, profile);
    if (!watch.flat_grid)
        watch.flat_grid = g_steal_pointer(&flat_grid);
    const gint64 now_us = g_get_monotonic_time();
    if (now_us - watch.reminded_us < REMINDER_INTERVAL_US || launch_log->launches->len < 2)
        return;
    watch.reminded_us = now_us;
    g_printerr("Simulated %s launches so far. Fewer repeats give the same counts for each.\n",
               text_count(launch_log->launches->len).text);
}

static bool on_launching(G_GNUC_UNUSED void *context, struct device *device,
                         const struct device_launch *request, const struct ptx_kernel *kernel) {
    return forecast_launch(&watch.forecaster,
                           (struct coming_launch){device, request, .kernel = kernel});
}

static void on_move(G_GNUC_UNUSED void *context, uint64_t read_bytes, uint64_t written_bytes) {
    forecast_move(&watch.forecaster, read_bytes, written_bytes);
}

// Returns the limit on simulated memory: a third of the RAM, because the simulator keeps marks
// beside each byte, and the program has its own copy of the data.
static uint64_t memory_limit_bytes(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 3 >> 20 << 20;
}

static bool serve(struct count_result *result, struct device *device,
                  const struct count_request *request, GError **error) {
    struct launch_log *launch_log = &result->launch_log;
    const struct server_options options = {
        .device = device,
        .program = result->program,
        .findings = &result->findings,
        .arena_bytes = memory_limit_bytes(),
        .printed = launch_log->printed,
        .device_time_s = &launch_log->device_time_s,
    };
    struct call_server *server = server_open(&options);
    g_auto(GStrv) argv = argv_new(result->program->host_path, request->arguments);

    struct host host;
    bool ok = host_start_program(&host, server, (const char *const *)argv, error);
    if (ok) {
        host_serve(&host);
        ok = host_explain_end(&host, &result->findings, error);
        review_unwritten(&result->findings, watch.flat_grid);
        server_audit_timers(server);
        if (WIFEXITED(host.process.status) && !server_is_over(server))
            result->exit_status = WEXITSTATUS(host.process.status);
    }
    result->read_clock = server_read_clock(server);
    g_clear_pointer(&watch.flat_grid, g_free);
    host_close(&host);
    server_close(server);
    return ok;
}

static struct device *open_simulator(struct count_result *result,
                                     const struct count_request *request) {
    watch.limit_s = request->launch_limit_s;
    watch.threads = request->threads;
    watch.start_us = 0;
    watch.reminded_us = g_get_monotonic_time();
    struct sim_options options = {result->card, request->threads, memory_limit_bytes(),
                                  .observer = launch_log_observer(&result->launch_log)};
    if (request->may_sample) { // memory that is never touched then takes no room
        options.memory = SIM_MEMORY_ZEROED;
        options.memory_limit_bytes = MAX(options.memory_limit_bytes, result->card.memory_bytes);
    }
    options.observer.launching = on_launching;
    options.observer.moved = on_move;
    options.observer.launched = on_launch;
    options.observer.progressed = on_progress;
    return sim_open(&options);
}

static bool run(struct count_result *result, const struct count_request *request, GError **error) {
    struct device *device = open_simulator(result, request);
    const bool ok = serve(result, device, request, error);
    device->ops->close(device);
    return ok;
}

// Runs the program, with a prediction for each launch. Only --sample cannot do without those.
static bool run_with_predictions(struct count_result *result, const struct count_request *request,
                                 const struct toolchain *toolchain, GError **error) {
    g_autoptr(GError) why_not = NULL;
    struct predictor_options options = {.is_l2_warm = true, .tries_fixes = true};
    if (!machine_read(&options.machine, &result->card, error) ||
        !machine_add_saved(&options.machine, error))
        return false;
    struct predictor *predictor = predictor_open(result->program, &options, toolchain, &why_not);
    if (!predictor && request->may_sample)
        return fail(error, "%s", why_not->message);
    if (!predictor)
        text_copy(result->why_no_prediction, sizeof result->why_no_prediction, why_not->message);
    watch.forecaster = forecaster_start(&result->launch_log, predictor,
                                        request->may_sample ? SAMPLE_WHEN_LONG : SAMPLE_NOTHING);
    const bool ok = run(result, request, error);
    result->sampled_launches = watch.forecaster.sampled_launches;
    forecaster_end(&watch.forecaster);
    return ok;
}

static struct count_result *new_result(const struct count_request *request,
                                       const struct toolchain *toolchain) {
    struct count_result *result = g_new0(struct count_result, 1);
    result->card = request->card;
    result->exit_status = -1;
    result->launch_log = launch_log_start(&result->card, NULL, &result->findings);
    text_copy(result->toolkit, sizeof result->toolkit, toolchain->version);
    return result;
}

struct count_result *count_compiled(const char *folder, const struct count_request *request,
                                    const struct toolchain *toolchain, GError **error) {
    struct count_result *result = new_result(request, toolchain);
    result->launch_log.program = result->program = program_open(folder, toolchain, error);
    if (!result->program || !run_with_predictions(result, request, toolchain, error)) {
        count_result_free(result);
        return NULL;
    }
    const char *const *library_folders = (const char *const *)toolchain->library_folders;
    review_dead_code(&result->findings, &result->launch_log, library_folders);
    explain_slowness(&result->findings, &result->launch_log, NULL, library_folders);
    return result;
}

struct count_result *count_program(const struct count_request *request,
                                   const struct toolchain *toolchain, GError **error) {
    struct count_result *refusal = new_result(request, toolchain);
    g_autofree char *folder = scratch_new_folder(error);
    const bool ok =
        folder && compile(&refusal->findings, folder, &request->build, toolchain, error);
    if (ok && refusal->findings.count > 0)
        return refusal;
    count_result_free(refusal);
    return ok ? count_compiled(folder, request, toolchain, error) : NULL;
}

void count_result_free(struct count_result *result) {
    launch_log_end(&result->launch_log);
    program_free(result->program);
    g_free(result);
}
