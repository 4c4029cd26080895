// Declares what the files of the tensor-core instructions share.
#ifndef GRADER_SIM_TENSOR_TENSOR_H
#define GRADER_SIM_TENSOR_TENSOR_H

#include "grader/sim/decode/decoder.h"

// Returns whether all 32 lanes are present. If not, reports a hazard, and the instruction should do
// nothing.
bool has_whole_warp(struct warp *warp, const struct instruction *instruction, uint32_t lanes);

// mma.c
void decode_mma(struct decoder *decoder);
void decode_wmma_product(struct decoder *decoder);

// warpgroup.c
void decode_wgmma(struct decoder *decoder);

// movement.c
void decode_wmma_transfer(struct decoder *decoder, enum role role);
void decode_matrix_transfer(struct decoder *decoder, enum role role); // ldmatrix and stmatrix
void decode_movmatrix(struct decoder *decoder);

#endif
