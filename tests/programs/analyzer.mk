# What the tests of the analyzer and of diag-bench trace or run.
$(call program,workload,workload inside_dgemv,$(REFERENCE_LAPACK))
$(call program,long-run,long_run,-Iinclude $(REFERENCE_LAPACK))
$(call program,growth,growth,-Iinclude $(REFERENCE_BLAS))
$(call program,layouts,layouts,-llapacke $(REFERENCE_LAPACK))
$(call program,faults,faults,-llapacke $(CHOSEN_LAPACK))
$(call program,captured,captured,-llapacke $(CHOSEN_LAPACK) -lz -lm)
$(call program,nans,nans,-rdynamic -llapacke $(CHOSEN_LAPACK) -lz -lm)
$(call program,planted_nans,planted_nans,-llapacke $(CHOSEN_LAPACK) -lm)

TEST_PROGRAMS += $(PROGRAM_DIR)/bench_sweep

$(PROGRAM_DIR)/bench_sweep: tests/programs/bench_sweep.c $(O)/libcommon.a
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(COMPILE) $(LDFLAGS) -o $@ $(filter %.c %.a,$^) -lm
