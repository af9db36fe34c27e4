$(call subject,long-run,tests/programs/long_run.c,-Iinclude $(REFERENCE_LAPACK))
