# Batched and low-precision products, on whichever library a test names.
$(call program,batches,batches,-ldl)
$(call standin,libblas-variants.so,variants_blas)

$(call standin,libblas-faulty.so,faulty_blas,-DSYSTEM_LIBDIR='"$(SYSTEM_LIBDIR)"' -ldl)

TEST_PROGRAMS += $(PROGRAM_DIR)/bench_sweep

$(PROGRAM_DIR)/bench_sweep: $(AREA)/programs/bench_sweep.c $(O)/libcommon.a
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(COMPILE) $(LDFLAGS) -o $@ $(filter %.c %.a,$^) -lm
