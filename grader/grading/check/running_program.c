#include "grader/grading/check/running_program.h"

#include <math.h>

#include "grader/analysis/hazard.h"
#include "grader/process/isolate.h"

G_STATIC_ASSERT((int)SPEC_MAX_ARGUMENTS <= (int)WIRE_VALUES);

bool running_program_open(struct running_program *out, struct device *device,
                          const struct program *program, const struct toolchain *toolchain,
                          struct findings *findings, GError **error) {
    return running_program_open_timed(out, device, program, toolchain, findings, NULL, error);
}

bool running_program_open_timed(struct running_program *out, struct device *device,
                                const struct program *program, const struct toolchain *toolchain,
                                struct findings *findings, struct timekeeper *timekeeper,
                                GError **error) {
    const struct server_options options = {device, program, findings, .graded = true,
                                           .timekeeper = timekeeper};
    *out = (struct running_program){device, findings, .server = server_open(&options)};
    if (host_start_graded(&out->host, out->server, program, toolchain, error)) {
        out->is_over = !host_serve(&out->host);
        if (!out->is_over || host_explain_end(&out->host, findings, error))
            return true;
    }
    running_program_close(out);
    return false;
}

void running_program_close(struct running_program *running) {
    host_close(&running->host);
    server_close(running->server);
}

static uint64_t bits_of(const struct spec_argument *argument, device_address buffer) {
    uint64_t bits = buffer;
    if (argument->kind == ARGUMENT_REAL)
        memcpy(&bits, &argument->value, sizeof bits);
    else if (!buffer)
        bits = (uint64_t)(int64_t)argument->value;
    return bits;
}

bool running_program_call_with(struct running_program *running,
                               const uint64_t values[WIRE_VALUES]) {
    if (!running->is_over && !host_call(&running->host, values)) {
        running->is_over = true;
        g_autoptr(GError) error = NULL;
        if (!host_explain_end(&running->host, running->findings, &error))
            isolate_give_up(error);
    }
    return !running->is_over;
}

double running_program_result(const struct running_program *running) {
    double value = NAN;
    if (!running->is_over)
        memcpy(&value, &running->host.returned, sizeof value);
    return value;
}

bool running_program_call(struct running_program *running, const struct problem *problem) {
    if (running->is_over)
        return false;
    uint64_t values[WIRE_VALUES] = {0};
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++) {
        const struct spec_argument *argument = &problem->call.arguments[i];
        values[i] = bits_of(argument, problem->buffers[i]);
        if (problem->buffers[i]) {
            g_autofree char *name = g_strdup_printf("`%s`", argument->name);
            server_lend(running->server, problem->buffers[i], argument_bytes(argument), name);
        }
    }
    running_program_call_with(running, values);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++)
        if (problem->buffers[i])
            server_take_back(running->server, problem->buffers[i]);
    return !running->is_over;
}

bool running_program_check(struct running_program *running, enum device_status status) {
    if (status != DEVICE_OK) {
        explain_fault(running->findings, status, running->device->problem);
        running->is_over = true;
    }
    return !running->is_over;
}

bool running_program_run(struct running_program *running) {
    return running_program_check(running, server_run_queue(running->server)) &&
           running_program_check(running, running->device->ops->finish(running->device));
}
