# The programs of the tests that the tracer does no harm, and of those on worker threads.

$(call program,hazards,hazards inside_dgemv,$(REFERENCE_BLAS) -z now)
$(call standin,liblapack-threaded.so,threaded_lapack,-fopenmp)
$(call program,threaded-solves,threaded_solves,-Iinclude -fopenmp $(BESIDE), \
	$(PROGRAM_DIR)/liblapack-threaded.so)

# Only GCC's sanitizer runtimes are sure to be installed.
$(foreach kind,address thread,$(call subject,hazards-$(kind),tests/programs/hazards.c \
	tests/programs/inside_dgemv.c,$(REFERENCE_BLAS) -fsanitize=$(kind),gcc))
