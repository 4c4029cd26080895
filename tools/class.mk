# What is too long or needs too much for CI: a large class, a real Slurm, and a clean root.
bench-class: $(BUILD)/bench-class $(BUILD)/peaklab ## grade classes of 30 and 300; on a GPU, one twice
	$<

$(BUILD)/bench-class: PACKAGES += cunit
$(BUILD)/bench-class: $(call objects,tests/bench/class.c) $(TEST_SUPPORT)
	$(LINK)

.PHONY: bench-class
