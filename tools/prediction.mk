# The time model against the recorded times of tests/prediction. docs/prediction.md gives the method.
TIMES ?= tests/prediction/measured-h100.csv

# KERNELS chooses rows by words in their names. With KERNELS=set_aside/, the output is the file
# docs/prediction/set-aside.csv. It fails if a step of a handout is not rewarded.
bench-prediction: $(BUILD)/bench-prediction ## predict the recorded kernels, and give the error
	@$< $(TIMES) $(KERNELS)

$(BUILD)/bench-prediction: $(call objects,tests/bench/prediction.c tests/prediction/corpus.c) $(BUILD)/libpeaklab.a
	$(LINK)

.PHONY: bench-prediction
