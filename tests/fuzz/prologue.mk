$(FUZZ_DIR)/prologue/fuzzer: $(patsubst %,$(FUZZ_DIR)/obj/preload/hook/patching/%.o,decode prologue)
$(FUZZ_DIR)/prologue/fuzzer: private ANALYZER_LIBS += -lZydis
prologue_FUZZ_FLAGS = -max_len=200
