# What the tests of bench dialects trace. interception.mk, which is read earlier, defines `program`.

$(call program,layouts,layouts,-llapacke $(REFERENCE_LAPACK))
