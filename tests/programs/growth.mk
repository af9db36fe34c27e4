$(call subject,growth,tests/programs/growth.c,-Iinclude $$(REFERENCE_BLAS))
