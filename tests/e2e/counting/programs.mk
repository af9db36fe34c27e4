$(call standin,liblapack-calling-back.so,calling_back)
$(call program,tiny-calls,tiny_calls,-Iinclude -pthread $(BESIDE) $(REFERENCE_LAPACK) \
	$(REFERENCE_BLAS) -U_FORTIFY_SOURCE,$(PROGRAM_DIR)/liblapack-calling-back.so)
