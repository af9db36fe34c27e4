$(FUZZ_DIR)/npz/fuzzer: $(patsubst %,$(FUZZ_DIR)/obj/analyzer/bench/%.o, \
	base/memory_limit base/narrow base/npz_reader base/progression base/rejection \
	host/arguments host/batch host/data host/invocation host/operand host/replay)
$(FUZZ_DIR)/npz/fuzzer: ANALYZER_LIBS += -lffi
npz_SEEDS = $(wildcard tests/fixtures/*/*.npz)
