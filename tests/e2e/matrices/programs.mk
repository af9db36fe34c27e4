$(call program,choices,choices,-llapacke $(CHOSEN_LAPACK) -lm)
