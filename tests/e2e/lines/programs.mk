GFORTRAN ?= gfortran

$(call program,compiled,compiled,$(REFERENCE_BLAS))
$(call program,compiled-no-debug,compiled,-g0 $(REFERENCE_BLAS))
$(call program,compiled-stripped,compiled,-s $(REFERENCE_BLAS))

# -J keeps the module's file out of the source tree.
compiled_fortran = $(call subject,$(1),$(AREA)/programs/compiled.F90, \
	-O0 -J$(PROGRAM_DIR) $(2) $(REFERENCE_BLAS),$(GFORTRAN))
$(call compiled_fortran,fortran-lines)
$(call compiled_fortran,fortran-lines-no-debug,-g0)
# Both write that file, so they are built in turn.
$(PROGRAM_DIR)/fortran-lines-no-debug: | $(PROGRAM_DIR)/fortran-lines
FULL_TIER_PROGRAMS += fortran-lines%

$(call plugin,parallel-dots.so,parallel_dots,-fopenmp $(REFERENCE_BLAS))
$(call standin,libdot-at-exit.so,dot_at_exit,$(REFERENCE_BLAS))
