# The programs of the tests that the tracer does no harm, and of those on worker threads.

$(call program,hazards,hazards inside_dgemv,$(REFERENCE_BLAS) -z now)
$(call standin,liblapack-threaded.so,threaded_lapack,-fopenmp)
$(call program,threaded-solves,threaded_solves,-Iinclude -fopenmp $(BESIDE), \
	$(PROGRAM_DIR)/liblapack-threaded.so)
