bench-grader: $(BUILD)/peaklab ## how long grading takes, and on a GPU how well it repeats
	tests/bench/grader.sh $< solutions/05-bandwidth/triad.cu

.PHONY: bench-grader
