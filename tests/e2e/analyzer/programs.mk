$(call program,growth,growth,-Iinclude $(REFERENCE_BLAS))
$(call program,layouts,layouts,-llapacke $(REFERENCE_LAPACK))
$(call program,small_solves,small_solves,-Iinclude -pthread $(REFERENCE_LAPACK) $(REFERENCE_BLAS))

FULL_TIER_PROGRAMS += layouts
