TEST_PROGRAMS += $(PROGRAM_DIR)/bench_sweep

$(PROGRAM_DIR)/bench_sweep: tests/programs/bench_sweep.c $(O)/libcommon.a
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(COMPILE) $(LDFLAGS) -o $@ $(filter %.c %.a,$^) -lm
