# It has no run path, so that a test can choose its libraries.
$(call subject,faults,tests/programs/faults.c,-llapacke $(SYSTEM_LIBDIR)/lapack/liblapack.so.3 \
	$(SYSTEM_LIBDIR)/blas/libblas.so.3)
