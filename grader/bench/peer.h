// Loads the peer of a record kernel, so that it can be timed on the GPU. A peer is a cuBLAS call,
// a copy, or a CUDA file with the same function as the record kernel.
#ifndef GRADER_BENCH_PEER_H
#define GRADER_BENCH_PEER_H

#include "grader/bench/catalog.h"
#include "grader/bench/cublas.h"
#include "grader/grading/timing/paired_timing.h"

struct loaded_peer {
    struct baseline baseline;
    char absent[256]; // why this machine does not have the peer, or ""
    struct cublas *cublas;

    // Only a peer that is a CUDA file has the members below.
    struct program *program;
    struct findings findings;
    struct running_program running;
};

// Compiles a peer that is a CUDA file, unless the cache has it. Returns the folder of the result.
char *peer_build(const struct record *record, int capability, const struct toolchain *toolchain,
                 GError **error);

struct loaded_peer *peer_load(const struct record *record, struct device *device,
                              const struct toolchain *toolchain, GError **error);
void peer_unload(struct loaded_peer *peer, struct device *device);

#endif
