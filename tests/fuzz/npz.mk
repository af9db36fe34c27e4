$(FUZZ_DIR)/npz/fuzzer: $(patsubst %,$(FUZZ_DIR)/obj/analyzer/bench/%.o, \
	base/fill base/memory_limit base/narrow base/npz_reader base/progression base/rejection \
	job/defaults host/batch host/build host/data host/invocation host/operand host/replay \
	host/workspace)
$(FUZZ_DIR)/npz/fuzzer: ANALYZER_LIBS += -lffi
npz_SEEDS = $(wildcard tests/fixtures/*/*.npz)
