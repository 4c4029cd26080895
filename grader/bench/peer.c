#include "grader/bench/peer.h"

#include "common/text.h"
#include "grader/bench/specs.h"
#include "grader/grading/lab/entry.h"
#include "grader/grading/timing/gpu_problem.h"
#include "grader/toolchain/kit_program.h"

char *peer_build(const struct record *record, int capability, const struct toolchain *toolchain,
                 GError **error) {
    struct entry_point entry = entry_point_new(record->spec);
    char *folder = kit_build(record->peer.file, &entry, capability, toolchain, error);
    entry_point_clear(&entry);
    return folder;
}

static bool start_program(struct loaded_peer *peer, const struct record *record,
                          struct device *device, const struct toolchain *toolchain,
                          GError **error) {
    g_autofree char *folder = peer_build(record, device->card.capability, toolchain, error);
    peer->program = folder ? program_open(folder, toolchain, error) : NULL;
    if (!peer->program)
        return false;
    if (!running_program_open(&peer->running, device, peer->program, toolchain, &peer->findings,
                              error)) {
        program_free(peer->program);
        return false;
    }
    peer->baseline.program = &peer->running;
    return true;
}

// Queues the cuBLAS call, or with no cuBLAS a copy of the first input to the output.
static bool queue_work(void *cublas, const struct problem *problem, GError **error) {
    if (cublas)
        return cublas_solve(cublas, problem, error);
    problem->device->ops->copy(problem->device, problem->buffers[BUFFER_OUT],
                               problem->buffers[BUFFER_FIRST], gpu_problem_output_bytes(problem));
    return true;
}

struct loaded_peer *peer_load(const struct record *record, struct device *device,
                              const struct toolchain *toolchain, GError **error) {
    g_autofree struct loaded_peer *peer = g_new0(struct loaded_peer, 1);
    if (record->peer.kind == PEER_CUBLAS) {
        g_autoptr(GError) why_not = NULL;
        peer->cublas = cublas_open(toolchain, &why_not);
        if (!peer->cublas)
            text_copy(peer->absent, sizeof peer->absent, why_not->message);
    }
    peer->baseline =
        (struct baseline){record->peer.name, .queue = queue_work, .context = peer->cublas,
                          .only_copies = record->peer.kind == PEER_COPY};
    if (record->peer.kind == PEER_LAUNCHER &&
        !start_program(peer, record, device, toolchain, error))
        return NULL;
    return g_steal_pointer(&peer);
}

void peer_unload(struct loaded_peer *peer, struct device *device) {
    if (peer->program)
        running_program_close(&peer->running);
    program_free(peer->program);
    // Closing cuBLAS waits for the GPU, and would wait for ever if the GPU is lost.
    if (device->ops->finish(device) == DEVICE_OK)
        cublas_close(peer->cublas);
    g_free(peer);
}
