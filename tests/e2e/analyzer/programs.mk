$(call program,growth,growth,-Iinclude $(REFERENCE_BLAS))
$(call program,layouts,layouts,-llapacke $(REFERENCE_LAPACK))

FULL_TIER_PROGRAMS += layouts
