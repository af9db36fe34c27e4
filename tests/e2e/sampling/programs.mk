$(call standin,libspin.so,spin)
$(call program,busy,busy inside_dgemv,$(REFERENCE_BLAS) $(BESIDE),$(PROGRAM_DIR)/libspin.so)
$(call program,confined,confined)
