$(FUZZ_DIR)/npz/fuzzer: $(patsubst %,$(FUZZ_DIR)/obj/analyzer/bench/%.o, \
	arguments data invocation memory_limit npz_reader operand progression rejection replay)
$(FUZZ_DIR)/npz/fuzzer: ANALYZER_LIBS += -lffi
npz_SEEDS = $(wildcard tests/fixtures/*/*.npz)
