$(FUZZ_DIR)/trace/fuzzer: $(call fuzz_objects,$(call objects,analyzer/export/*.[cS]))

$(FUZZ_DIR)/write_traces: $(call objects,tests/fuzz/seeds/trace.c tests/unit/trace_builder.c \
		tests/unit/trace_random.c)
	$(call say,LINK)
	$(Q)mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(FUZZ_DIR)/traces: $(FUZZ_DIR)/write_traces $(wildcard tests/fixtures/v*/*.bin)
	$(Q)$(RM) -r $@ && mkdir -p $@ && $< $@ $(filter %.bin,$^) && \
		gzip -n <$(firstword $(filter %.bin,$^)) >$@/gzipped

trace_SEEDS = $(FUZZ_DIR)/traces
trace_FUZZ_FLAGS = -max_len=16384

-include $(O)/obj/tests/fuzz/seeds/trace.d
