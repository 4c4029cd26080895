# The measurements behind the handouts, and their plots. docs/results.md gives the method.
# Measuring needs a GPU, and nothing of the grader.
GPU_ARCH ?= native
# The folder that holds labs/*/measured.
RECORDINGS ?= .
NVCC = tools/nvcc.sh -std=c++17 -O2 $(ARCH) -I.
# A file that says "Needs sm_80." is built for the cards that have that, whichever is here.
ARCH = $(or $(ARCH_$(shell sed -n 's|^// Needs sm_\(.*\)\.$$|\1|p' $(filter %.cu,$<) /dev/null)), \
	-arch=$(GPU_ARCH))
ARCH_80 := -gencode 'arch=compute_80,code=[sm_80,compute_80]' -gencode arch=compute_90,code=sm_90
ARCH_90a := -gencode arch=compute_90a,code=sm_90a
BENCH_HEADERS := $(wildcard kernels/support/*.cuh) common/random.h
BENCH_LABS := 02-timing 04-fma-peak 05-bandwidth 06-transpose 07-reduction 08-roofline \
	09-results-per-second 10-sgemm-tiled 11-sgemm-registers 12-tensor-peak 13-tensor-gemm \
	14-hopper
SWEEPS := $(basename $(notdir $(wildcard kernels/sweeps/*.cu)))
PLOTS := $(wildcard slides/figures/*/*.gnuplot)

bench_objects = $(patsubst %.cu,$(BUILD)/bench/%.o,kernels/reference_bench.cu \
	$(wildcard $(BENCH_LABS:%=$(1)/%/*.cu)))

bench-references: $(BUILD)/bench/references ## time the references beside their peers (GPU)
	@$<

bench-starters: $(BUILD)/bench/starters ## the same for the starters (GPU)
	@$<

$(SWEEPS:%=sweep-%): sweep-%: $(BUILD)/bench/sweep-%
	@$<

# A sweep names its lab in its first line. A run that fails leaves the old record as it was, and so
# does one that this card cannot make, which ends with status 3.
record: bench-programs ## measure again all that is in labs/*/measured (GPU)
	@set -e; \
	keep() { echo "  record $$1"; to=$(RECORDINGS)/$$1; shift; \
		"$$@" >$(BUILD)/bench/new || { [ $$? = 3 ]; return; }; \
		mkdir -p "$${to%/*}"; mv $(BUILD)/bench/new "$$to"; }; \
	for lab in $(BENCH_LABS); do \
		keep labs/$$lab/measured/starter.txt $(BUILD)/bench/starters $$lab; \
		keep labs/$$lab/measured/reference.txt $(BUILD)/bench/references $$lab; \
	done; \
	for sweep in $(SWEEPS); do \
		lab=$$(sed -n '1s|^// Lab \([0-9]*\):.*|\1|p' kernels/sweeps/$$sweep.cu); \
		keep "$$(echo labs/$$lab-*)/measured/$$sweep.csv" $(BUILD)/bench/sweep-$$sweep; \
	done

bench-programs: $(addprefix $(BUILD)/bench/,references starters $(SWEEPS:%=sweep-%))

# Two labs define the same names.
$(BUILD)/bench/%/10-sgemm-tiled/sgemm.o: NVCC += -Dsgemm=sgemm_10 -Dsgemm_kernel=sgemm_10_kernel
$(BUILD)/bench/%/11-sgemm-registers/sgemm.o: NVCC += -Dsgemm=sgemm_11 -Dsgemm_kernel=sgemm_11_kernel

$(BUILD)/bench/%.o: %.cu $(BENCH_HEADERS)
	@mkdir -p $(@D)
	$(call show,nvcc $<)$(NVCC) -MMD -MP -c $< -o $@

$(BUILD)/bench/references: $(call bench_objects,solutions)
$(BUILD)/bench/starters: $(call bench_objects,labs)
$(BUILD)/bench/references $(BUILD)/bench/starters:
	$(call show,link $@)$(NVCC) $^ -lcublas -lcuda -o $@

$(SWEEPS:%=$(BUILD)/bench/sweep-%): $(BUILD)/bench/sweep-%: $(BUILD)/bench/kernels/sweeps/%.o
	$(call show,link $@)$(NVCC) $^ -lcuda -o $@

# slides/figures/LAB/NAME.gnuplot draws labs/LAB/figures/NAME.svg from labs/LAB/measured.
figures: $(PLOTS:slides/figures/%.gnuplot=figure/%) ## redraw the handouts' figures (gnuplot)

figure/%: slides/figures/%.gnuplot
	$(call show,gnuplot $*)mkdir -p labs/$(*D)/figures && export KIT="$$PWD" && \
		cd labs/$(*D)/measured && \
		gnuplot -e 'figure="../figures/$(*F).svg"' $(CURDIR)/slides/figures/style.gnuplot $(CURDIR)/$<

.PHONY: bench-references bench-starters $(SWEEPS:%=sweep-%) record bench-programs figures
-include $(wildcard $(BUILD)/bench/kernels/sweeps/*.d)
