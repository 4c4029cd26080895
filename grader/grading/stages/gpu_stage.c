// The GPU stage takes the GPU's lock, runs the checked cases again on real hardware, and then times
// the submission.
#include "grader/grading/stages/stages.h"

#include <fcntl.h>
#include <unistd.h>

#include "grader/gpu/locked_gpu.h"
#include "grader/grading/stages/speed.h"
#include "grader/grading/stages/timer_gpu.h"

// The submission or the reference, with the findings about it.
struct side {
    struct program *program;
    struct findings findings;
    struct running_program running;
};

// Discards this worker's output, since the driver would put a kernel's printf into the report.
static void silence_output(void) {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

static bool start(struct side *side, const struct task_job *job, const struct locked_gpu *gpu,
                  GError **error) {
    return running_program_open(&side->running, gpu->device, side->program, job->grader->toolchain,
                                &side->findings, error);
}

static bool check_and_time(struct task_job *job, const struct locked_gpu *gpu, struct side *student,
                           struct side *reference, GError **error) {
    if (reference->running.is_over)
        return fail_for_reference(error, job->task, &reference->findings);
    if (!start(student, job, gpu, error))
        return false;
    bool ok = true;
    if (check_all_cases(&job->result, job->task->spec, &student->running,
                        job->grader->conditions.seed) &&
        rubric_grades_speed(&job->task->rubric))
        ok = time_submission(job, gpu->rig, &student->running, &reference->running, error);
    running_program_close(&student->running);
    return ok;
}

static bool check_task(struct task_job *job, const struct locked_gpu *gpu, struct side *student,
                       struct side *reference, GError **error) {
    if (job->task->kind == TASK_TIMER)
        return check_timer_on_gpu(job, gpu->device, student->program, error);
    if (!start(reference, job, gpu, error))
        return false;
    const bool ok = check_and_time(job, gpu, student, reference, error);
    running_program_close(&reference->running);
    return ok;
}

bool gpu_stage(struct task_job *job, GError **error) {
    const struct toolchain *toolchain = job->grader->toolchain;
    g_autofree struct side *student = g_new0(struct side, 1);
    g_autofree struct side *reference = g_new0(struct side, 1);
    student->program = program_open(job->folder, toolchain, error);
    if (student->program)
        reference->program = program_open(job->reference_folder, toolchain, error);

    struct locked_gpu gpu;
    bool ok = reference->program && locked_gpu_open(&gpu, &job->grader->gpu, toolchain, error);
    if (ok) {
        silence_output();
        ok =
            check_task(job, &gpu, student, reference, error) && gpu_check_health(gpu.device, error);
        locked_gpu_close(&gpu);
    }
    program_free(student->program);
    program_free(reference->program);
    return ok;
}
