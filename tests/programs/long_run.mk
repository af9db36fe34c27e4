$(call subject,long-run,tests/programs/long_run.c,$(REFERENCE_LAPACK))
