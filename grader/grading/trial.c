#include "grader/grading/trial.h"

#include <math.h>

#include "grader/findings/hazard.h"
#include "grader/process/isolate.h"

G_STATIC_ASSERT((int)SPEC_MAX_ARGUMENTS <= (int)WIRE_VALUES);

bool trial_open(struct trial *out, struct device *device, const struct program *program,
                const struct toolchain *toolchain, struct findings *findings, GError **error) {
    return trial_open_timed(out, device, program, toolchain, findings, NULL, error);
}

bool trial_open_timed(struct trial *out, struct device *device, const struct program *program,
                      const struct toolchain *toolchain, struct findings *findings,
                      struct timekeeper *timekeeper, GError **error) {
    const struct session_options options = {device, program, findings, .graded = true,
                                            .timekeeper = timekeeper};
    *out = (struct trial){device, findings, .session = session_open(&options)};
    if (host_start_graded(&out->host, out->session, program, toolchain, error)) {
        out->is_over = !host_serve(&out->host);
        if (!out->is_over || host_explain_end(&out->host, findings, error))
            return true;
    }
    trial_close(out);
    return false;
}

void trial_close(struct trial *trial) {
    host_close(&trial->host);
    session_close(trial->session);
}

static uint64_t bits_of(const struct spec_argument *argument, device_address buffer) {
    uint64_t bits = buffer;
    if (argument->kind == ARGUMENT_REAL)
        memcpy(&bits, &argument->value, sizeof bits);
    else if (!buffer)
        bits = (uint64_t)(int64_t)argument->value;
    return bits;
}

bool trial_call_with(struct trial *trial, const uint64_t values[WIRE_VALUES]) {
    if (!trial->is_over && !host_call(&trial->host, values)) {
        trial->is_over = true;
        g_autoptr(GError) error = NULL;
        if (!host_explain_end(&trial->host, trial->findings, &error))
            isolate_give_up(error);
    }
    return !trial->is_over;
}

double trial_returned_real(const struct trial *trial) {
    double value = NAN;
    if (!trial->is_over)
        memcpy(&value, &trial->host.returned, sizeof value);
    return value;
}

bool trial_call(struct trial *trial, const struct problem *problem) {
    if (trial->is_over)
        return false;
    uint64_t values[WIRE_VALUES] = {0};
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++) {
        const struct spec_argument *argument = &problem->call.arguments[i];
        values[i] = bits_of(argument, problem->buffers[i]);
        if (problem->buffers[i]) {
            g_autofree char *name = g_strdup_printf("`%s`", argument->name);
            session_lend(trial->session, problem->buffers[i], argument_bytes(argument), name);
        }
    }
    trial_call_with(trial, values);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++)
        if (problem->buffers[i])
            session_take_back(trial->session, problem->buffers[i]);
    return !trial->is_over;
}

bool trial_check(struct trial *trial, enum device_status status) {
    if (status != DEVICE_OK) {
        explain_fault(trial->findings, status, trial->device->problem);
        trial->is_over = true;
    }
    return !trial->is_over;
}

bool trial_run(struct trial *trial) {
    return trial_check(trial, session_run_queue(trial->session)) &&
           trial_check(trial, trial->device->ops->finish(trial->device));
}
