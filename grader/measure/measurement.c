#include "grader/measure/measurement.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/files.h"
#include "common/text.h"
#include "grader/gpu/locked_gpu.h"
#include "grader/measure/instrument.h"
#include "grader/process/progress.h"
#include "grader/process/scratch.h"

struct run {
    struct measurement *measurement;
    const struct toolchain *toolchain;
    const char *const *arguments;
    const char *folder;
};

bool build_counted_kernels(const char *folder, const struct program *program, int capability,
                           const struct toolchain *toolchain, GError **error) {
    g_autofree char *target = compile_target(capability);
    for (size_t unit = 0; unit < program->unit_count; unit++) {
        g_autofree char *plain_name = g_strdup_printf("unit%zu.ptx", unit);
        g_autofree char *plain = read_in(folder, plain_name, NULL, error);
        if (!plain)
            return false;
        g_autofree char *counted =
            instrument_ptx(plain, program->units[unit].ptx, program->resources);
        g_autofree char *name = g_strdup_printf("counted%zu.ptx", unit);
        const char *const arguments[] = {"-fatbin", "-gencode", target, name, NULL};
        if (!write_privately(folder, name, counted, error) ||
            !toolchain_build(toolchain, folder, arguments, error))
            return false;
    }
    return true;
}

// Returns the environment for a run. CUDA_LAUNCH_BLOCKING is removed: the tap blocks the stream
// while it queues a launch, so a blocking launch would wait for that to time out.
static char **environment_for(const struct run *run, bool counting) {
    const char *libraries = g_getenv("LD_LIBRARY_PATH");
    const char *root = run->toolchain->root;
    g_autofree char *path = g_strdup_printf("%s/lib64:%s/lib%s%s", root, root, libraries ? ":" : "",
                                            libraries ? libraries : "");
    char **environment = g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", path, true);
    environment = g_environ_unsetenv(environment, "CUDA_LAUNCH_BLOCKING");
    return counting ? g_environ_setenv(environment, TAP_COUNTING, run->folder, true) : environment;
}

// Runs the program once, and returns the tap's log of its launches.
static char *run_once(struct process *ended, const struct run *run, bool counting, GError **error) {
    const int log_fd = memfd_create("launches", MFD_CLOEXEC);
    if (log_fd < 0)
        return FAIL_WITH(NULL, error, "cannot make a file in memory: %s", g_strerror(errno));
    g_auto(GStrv) argv = argv_new(run->measurement->program->host_path, run->arguments);
    g_auto(GStrv) environment = environment_for(run, counting);
    const struct process_options options = {.argv = (const char *const *)argv,
                                            .environment = (const char *const *)environment,
                                            .interactive = true,
                                            .fds = {log_fd},
                                            .fd_count = 1};
    char *log = NULL;
    if (process_start(ended, &options, error)) {
        process_wait(ended, -1);
        log = process_output(&(struct process){.output_fd = log_fd}, SIZE_MAX);
    }
    close(log_fd);
    return log;
}

static bool time_launches(const struct run *run, GError **error) {
    struct measurement *measurement = run->measurement;
    struct process ended;
    g_autofree char *log = run_once(&ended, run, false, error);
    if (!log)
        return false;
    measurement->launches = launches_parse(&measurement->findings, log, measurement->program);
    g_autofree char *end = process_describe_end(ended.status);
    if (WIFEXITED(ended.status))
        measurement->exit_status = WEXITSTATUS(ended.status);
    else
        findings_add(&measurement->findings, FINDING_CRASHED, NOWHERE, "The program %s.", end);
    return true;
}

// Runs the program again, to count each launch's work. Findings are ignored: a problem here either
// also happened in the timed run, or only leaves launches uncounted.
static bool count_launches(const struct run *run, GError **error) {
    progress_show("Running it again, to count");
    struct process ended;
    g_autofree char *log = run_once(&ended, run, true, error);
    progress_clear();
    if (!log)
        return false;
    g_autofree struct findings *ignored = g_new0(struct findings, 1);
    g_autoptr(GArray) counted = launches_parse(ignored, log, run->measurement->program);
    launches_take_counts(run->measurement->launches, counted);
    return true;
}

// Does the timed run and the counting run under the GPU's lock. If stdin is a file, both runs read
// it from the same position.
static bool run_twice(const struct run *run, const struct gpu_facts *gpu, GError **error) {
    const int lock = gpu_take(gpu, error);
    if (lock < 0)
        return false;
    const off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    bool ok = time_launches(run, error);
    lseek(STDIN_FILENO, input_start, SEEK_SET);
    ok = ok && (run->measurement->launches->len == 0 || count_launches(run, error));
    close(lock);
    return ok;
}

static bool build_and_run(struct run *run, const struct build *build, const struct gpu_facts *gpu,
                          GError **error) {
    struct measurement *measurement = run->measurement;
    if (!compile(&measurement->findings, run->folder, build, run->toolchain, error))
        return false;
    if (measurement->findings.count > 0)
        return true;
    measurement->program = program_open(run->folder, run->toolchain, error);
    return measurement->program &&
           build_counted_kernels(run->folder, measurement->program, build->capability,
                                 run->toolchain, error) &&
           run_twice(run, gpu, error);
}

struct measurement *measure_program(const struct build *build, const char *const *arguments,
                                    const struct gpu_facts *gpu, const struct toolchain *toolchain,
                                    GError **error) {
    struct measurement *measurement = g_new0(struct measurement, 1);
    measurement->card = gpu->card;
    measurement->exit_status = -1;
    text_copy(measurement->toolkit, sizeof measurement->toolkit, toolchain->version);
    g_autofree char *folder = scratch_new_folder(error);
    if (!folder || !build_and_run(&(struct run){measurement, toolchain, arguments, folder}, build,
                                  gpu, error)) {
        measurement_free(measurement);
        return NULL;
    }
    if (!measurement->launches)
        measurement->launches = g_array_new(false, false, sizeof(struct measured_launch));
    return measurement;
}

void measurement_free(struct measurement *measurement) {
    if (measurement->launches)
        g_array_unref(measurement->launches);
    program_free(measurement->program);
    g_free(measurement);
}
