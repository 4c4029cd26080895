// Chooses the tile and the cluster for a product of gemm_wgmma.cu, by estimating the time of each.
#pragma once

#include <math.h>

#include "tiling.cuh"

// 64 x 256 is the largest product that wgmma has, and an SM has registers for two.
constexpr int TILE_M = 128;
constexpr int NARROWEST = 64, WIDEST = 256; // of a tile
constexpr int MOST_SLICES = 8;              // the most blocks in a cluster

// Returns the next smaller width. Wide tiles are the fastest, so their widths are closer together.
constexpr int narrower(int width) {
    return width - (width > 192 ? 16 : 32);
}

// How the blocks of a cluster work together. Either they own down x across neighbouring tiles, and
// share their loads, or they all own the same tile, and each takes a slice of k.
struct cluster_shape {
    int down = 1, across = 1, slices = 1;

    __host__ __device__ int sharers() const {
        return down * across;
    }
    int blocks() const {
        return sharers() * slices;
    }
};

constexpr cluster_shape CLUSTER_SHAPES[] = {{1, 1, 1}, {2, 1, 1}, {1, 2, 1}, {2, 2, 1}, {1, 1, 2},
                                            {1, 1, 3}, {1, 1, 4}, {1, 1, 6}, {1, 1, 8}};

struct wgmma_plan {
    int width;
    cluster_shape cluster;
    int rows, cols; // of c, counted in the parts that one cluster owns
    int waves;      // how many of those parts the busiest cluster takes
    int clusters;   // the fewest that need no more waves
};

// `room` is the number of such clusters that the card holds at once.
inline wgmma_plan plan_of(int width, cluster_shape cluster, int room, int m, int n) {
    const int rows = pieces_of(m, TILE_M * cluster.down);
    const int cols = pieces_of(n, width * cluster.across);
    const int waves = pieces_of(rows * cols, room);
    return {width, cluster, rows, cols, waves, pieces_of(rows * cols, waves)};
}

// Returns about how many microseconds a plan takes, apart from what all plans share. A step is
// limited by the tensor cores, by the loads into one SM, or by the reads of L2 by all SMs. L2 is
// slower if the rows of a and b do not start on a line of 128 bytes, or on a sector of 32. The
// constants are fitted to timings on an H200, at other shapes than those of the sweep.
inline double estimated_us(const wgmma_plan &plan, int row_bytes, int sms) {
    const cluster_shape &cluster = plan.cluster;
    const double size = (double)plan.width / WIDEST;
    // In one step, a block receives `loaded` rows, and itself reads `read` of them from L2.
    const double loaded = TILE_M + plan.width;
    const double read = TILE_M / cluster.across + plan.width / cluster.down;
    const double busy_share = (double)plan.clusters * cluster.blocks() / sms;
    const double row_us = row_bytes % 128 == 0 ? 0.9e-3 : row_bytes % 32 == 0 ? 1.2e-3 : 2.14e-3;
    // The tensor cores draw so much power that the clock falls as more SMs are busy.
    const double tensor_us = 0.61 * size * (0.7 + 0.3 * busy_share);
    const double sm_us = 1.02e-3 * loaded, l2_us = row_us * read * busy_share;
    // The limits overlap, but not completely, so a step takes a little longer than the largest.
    const double step_us = sqrt(hypot(tensor_us * tensor_us, hypot(sm_us * sm_us, l2_us * l2_us)));
    const int steps = pieces_of(pieces_of(row_bytes, 128), cluster.slices);
    const double tile_us = steps * step_us + 0.9 * size, last_stores_us = 1.15 * size;
    const double cluster_us = cluster.slices > 1
                                  ? 2 * size + 0.5 * cluster.slices
                                  : 0.3 * (cluster.down - 1) + 0.45 * (cluster.across - 1);
    return plan.waves * tile_us + last_stores_us + cluster_us;
}

// Returns the fastest plan. `rooms` has, for each number of blocks, how many such clusters the card
// holds at once. Slices need a cluster for each tile, and some steps for each slice.
inline wgmma_plan best_plan(int m, int n, int row_bytes, const int *rooms) {
    wgmma_plan best;
    double best_us = INFINITY;
    for (int width = WIDEST; width >= NARROWEST; width = narrower(width)) {
        for (const cluster_shape &cluster : CLUSTER_SHAPES) {
            if (rooms[cluster.blocks()] == 0)
                continue;
            const wgmma_plan plan = plan_of(width, cluster, rooms[cluster.blocks()], m, n);
            if (cluster.slices > 1 && (plan.waves > 1 || row_bytes < 128 * cluster.slices))
                continue;
            const double time_us = estimated_us(plan, row_bytes, rooms[1]);
            if (time_us < best_us) {
                best = plan;
                best_us = time_us;
            }
        }
    }
    return best;
}
