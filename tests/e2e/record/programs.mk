GFORTRAN ?= gfortran

$(call program,thread-state,thread_state inside_dgemv,$(REFERENCE_BLAS) -lm -z now)
$(call program,escapes,escapes inside_dgemv,$(REFERENCE_BLAS) -U_FORTIFY_SOURCE)
$(call program,escapes-fortified,escapes inside_dgemv, \
	$(REFERENCE_BLAS) -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
$(call program,arguments,arguments,-l:liblapacke.so.3 $(REFERENCE_LAPACK) -fno-inline)
$(call subject,throw,$(AREA)/programs/throw.cc $(PROGRAM_DIR)/libinside-dgemv.so, \
	$(BESIDE) $(REFERENCE_BLAS),$(CXX))
$(call subject,fortran-32,$(AREA)/programs/fortran_caller.f90,$(REFERENCE_LAPACK),$(GFORTRAN))
$(call subject,fortran-64,$(AREA)/programs/fortran_caller.f90, \
	-fdefault-integer-8 $(call reference,lapack64) $(call reference,blas64),$(GFORTRAN))

$(call standin,liblapack-threaded.so,threaded_lapack,-fopenmp)
$(call program,threaded-solves,threaded_solves,-Iinclude -fopenmp $(BESIDE), \
	$(PROGRAM_DIR)/liblapack-threaded.so)

$(call standin,libsmall-quota.so,small_quota)
$(call standin,libtorn-writes.so,torn_writes)
$(call program,spans,spans,-Iinclude -rdynamic $(REFERENCE_LAPACK) $(REFERENCE_BLAS) -ldl)
$(call program,stack-use,stack_use,-ldl)
$(call program,killed,killed,$(REFERENCE_LAPACK))

storms = $(call subject,storms$(1),$(AREA)/programs/storms.c,$(REFERENCE_BLAS) -ldl -lrt $(2),$(3))
$(call storms)
$(call storms,-gcc-asan,-fsanitize=address,gcc)
$(call storms,-gcc-tsan,-fsanitize=thread,gcc)
ifneq ($(wildcard $(shell clang -print-runtime-dir 2>/dev/null)/libclang_rt.tsan*.a),)
$(call storms,-clang-asan,-fsanitize=address,clang)
$(call storms,-clang-tsan,-fsanitize=thread,clang)
endif

FULL_TIER_PROGRAMS += arguments throw fortran-% storms-clang-%
