$(call standin,libblas-deep.so,deep_blas)
$(call program,small-stacks,small_stacks,-fopenmp $(BESIDE) -ldl,$(PROGRAM_DIR)/libblas-deep.so)
$(call program,mismatched,mismatched,-ldl)
