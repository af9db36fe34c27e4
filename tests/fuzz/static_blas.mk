$(FUZZ_DIR)/static_blas/fuzzer: $(patsubst %,$(FUZZ_DIR)/obj/preload/%.o, \
	hook/static_blas hook/recognise hook/elf_object record/filter record/memory)
static_blas_SEEDS = $(addprefix $(PROGRAM_DIR)/,plugin-static.so plugin-static-stripped.so)
