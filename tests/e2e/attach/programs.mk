$(call program,attach-job,job,$(REFERENCE_BLAS) -ldl -lm)
$(call subject,attach-static,$(call sources,programs,static_job),-static)
$(call subject,attach-fortran,$(AREA)/programs/rounds.f90,$(REFERENCE_LAPACK),gfortran)

FULL_TIER_PROGRAMS += attach-fortran
