// On the GPU, under its lock: the checked cases again, on real hardware, and then the timing.
#include "grader/grading/stages.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "grader/gpu/station.h"
#include "grader/grading/timer_gpu.h"
#include "grader/grading/timing.h"
#include "grader/toolchain/kit_program.h"

enum side { STUDENT, REFERENCE, SUPPORT, PROGRAM_COUNT };

struct gpu_run {
    struct grading *grading;
    struct program *programs[PROGRAM_COUNT];
    struct findings findings[SUPPORT];
};

static bool open_programs(struct gpu_run *run, GError **error) {
    const struct grading *grading = run->grading;
    const struct toolchain *toolchain = grading->grader->toolchain;
    struct program **programs = run->programs;
    return (programs[SUPPORT] =
                kit_kernels(RIG_SOURCE, grading->card->capability, toolchain, error)) &&
           (programs[STUDENT] = program_open(grading->folder, toolchain, error)) &&
           (programs[REFERENCE] = program_open(grading->reference_folder, toolchain, error));
}

// The driver would write a kernel's printf here, in among the grader's own report.
static void silence_output(void) {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

static bool open_trial(struct trial *out, struct gpu_run *run, struct device *device,
                       enum side side, GError **error) {
    return trial_open(out, device, run->programs[side], run->grading->grader->toolchain,
                      &run->findings[side], error);
}

static bool check_and_time(struct gpu_run *run, struct device *device, struct rig *rig,
                           GError **error) {
    struct grading *grading = run->grading;
    struct trial student, reference;
    if (!open_trial(&reference, run, device, REFERENCE, error))
        return false;
    bool ok = !reference.is_over || fail_for_reference(error, grading->task, reference.findings);
    if (ok && (ok = open_trial(&student, run, device, STUDENT, error))) {
        if (check_all_cases(&grading->result, grading->task->spec, &student,
                            grading->grader->conditions.seed) &&
            rubric_grades_speed(&grading->task->rubric))
            ok = time_submission(grading, rig, &student, &reference, error);
        trial_close(&student);
    }
    trial_close(&reference);
    return ok;
}

static bool check_kernel(struct gpu_run *run, struct device *device, GError **error) {
    struct rig *rig = rig_open(device, &run->programs[SUPPORT]->units[0], error);
    const bool ok = rig && check_and_time(run, device, rig, error);
    rig_close(rig);
    return ok;
}

// Even making a context disturbs another grader's timing, so the lock comes first. It goes when
// this worker does, which is also when a kernel that hangs is stopped.
static bool use_gpu(struct gpu_run *run, GError **error) {
    const struct gpu_facts *facts = &run->grading->grader->gpu;
    if (gpu_lock(facts, error) < 0)
        return false;
    silence_output();
    struct device *device = gpu_open(facts, error);
    if (!device)
        return false;
    bool ok = run->grading->task->kind == TASK_TIMER
                  ? check_timer_on_gpu(run->grading, device, run->programs[STUDENT], error)
                  : check_kernel(run, device, error);
    ok = ok && gpu_check_health(device, error);
    device->ops->close(device);
    return ok;
}

bool gpu_stage(struct grading *grading, GError **error) {
    g_autofree struct gpu_run *run = g_new0(struct gpu_run, 1);
    run->grading = grading;
    const bool ok = open_programs(run, error) && use_gpu(run, error);
    for (int side = 0; side < PROGRAM_COUNT; side++)
        program_free(run->programs[side]);
    return ok;
}
