# The students' kit comes built, so this only installs what it needs. See docs/install.md.
ifdef CUDA_RELEASE
export PEAKLAB_NVCC := $(CURDIR)/.deps/bin/nvcc
endif

setup:
	@tools/setup.sh build run

extras:
	@tools/setup.sh build run extras

.PHONY: setup extras
