# It has no run path, so that a test can choose its libraries.
$(call subject,nans,tests/programs/nans.c,-rdynamic -llapacke \
	$(SYSTEM_LIBDIR)/lapack/liblapack.so.3 $(SYSTEM_LIBDIR)/blas/libblas.so.3 -lz -lm)
$(call subject,planted_nans,tests/programs/planted_nans.c,-llapacke \
	$(SYSTEM_LIBDIR)/lapack/liblapack.so.3 $(SYSTEM_LIBDIR)/blas/libblas.so.3 -lm)
