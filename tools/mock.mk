# The mock driver that the end-to-end tests load.
MOCKS := $(patsubst tests/mock/%.c,$(BUILD)/mock/lib%.so.1,$(wildcard tests/mock/*.c))

$(BUILD)/test-e2e: | $(MOCKS)

$(BUILD)/mock/lib%.so.1: tests/mock/%.c tests/mock/mock.h grader/gpu/support.h kernels/probes/job.h
	@mkdir -p $(@D)
	$(call show,link $@)$(CC) $(LANGUAGE) $(WARNINGS) -O2 -shared -fPIC $< -o $@
