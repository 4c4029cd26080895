not CUDA
