// Passes each tensor-core instruction to its decoder. All lanes of a warp execute these together.
#include "grader/sim/tensor/tensor.h"

#include "grader/sim/run/warp.h"

bool has_whole_warp(struct warp *warp, const struct instruction *instruction, uint32_t lanes) {
    if (lanes != ALL_LANES)
        warp_report(warp, instruction, first_lane(lanes), HAZARD_BARRIER_DIVERGENCE,
                    "reaches a tensor-core instruction with %u of the %d threads that it needs.",
                    lane_count(lanes), WARP_SIZE);
    return lanes == ALL_LANES;
}

static void decode_wmma(struct decoder *decoder) {
    if (take(decoder, "mma"))
        decode_wmma_product(decoder);
    else if (take(decoder, "load"))
        decode_wmma_transfer(decoder, ROLE_LOAD);
    else if (take(decoder, "store"))
        decode_wmma_transfer(decoder, ROLE_STORE);
    else
        refuse(decoder);
}

bool decode_tensor(struct decoder *decoder) {
    if (is_named(decoder, "wmma"))
        decode_wmma(decoder);
    else if (is_named(decoder, "mma"))
        decode_mma(decoder);
    else if (is_named(decoder, "wgmma"))
        decode_wgmma(decoder);
    else if (is_named(decoder, "ldmatrix"))
        decode_matrix_transfer(decoder, ROLE_LOAD);
    else if (is_named(decoder, "stmatrix"))
        decode_matrix_transfer(decoder, ROLE_STORE);
    else if (is_named(decoder, "movmatrix"))
        decode_movmatrix(decoder);
    else
        return false;
    take_all(decoder, "sync aligned");
    decoder->instruction->needs_whole_warp = true;
    return true;
}
