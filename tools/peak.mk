# The recording in docs/peak.md.
record-peak: $(BUILD)/peaklab ## measure again all that docs/peak.md shows (GPU, gnuplot)
	tools/record-peak.sh measure $< docs/peak
	tools/record-peak.sh publish docs/peak

.PHONY: record-peak
