stripped_loops_SEEDS = $(PROGRAM_DIR)/libgfortran-dispatch
