ALL_FUZZ_TARGETS += trace_redacted

$(FUZZ_DIR)/obj/tests/fuzz/trace_redacted.o: tests/fuzz/trace.c tests/fuzz/fuzz.mk
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(FUZZ_COMPILE) -DREDACTS=true -c -o $@ $<

$(FUZZ_DIR)/write_traces: $(call objects,tests/fuzz/seeds/trace.c tests/unit/trace_builder.c \
		tests/unit/trace_random.c)
	$(call say,LINK)
	$(Q)mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(FUZZ_DIR)/traces: $(FUZZ_DIR)/write_traces $(wildcard tests/fixtures/v*/*.bin)
	$(Q)$(RM) -r $@ && mkdir -p $@ && $< $@ $(filter %.bin,$^) && \
		gzip -n <$(firstword $(filter %.bin,$^)) >$@/gzipped

trace_SEEDS = $(FUZZ_DIR)/traces
trace_FUZZ_FLAGS = -max_len=16384
trace_redacted_SEEDS = $(trace_SEEDS)
trace_redacted_FUZZ_FLAGS = $(trace_FUZZ_FLAGS) -dict=tests/fuzz/trace.dict

-include $(O)/obj/tests/fuzz/seeds/trace.d
