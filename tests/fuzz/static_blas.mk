$(FUZZ_DIR)/static_blas/fuzzer: $(patsubst %,$(FUZZ_DIR)/obj/preload/%.o, \
	features/blind_spots/static_blas hook/recognise hook/elf_file runtime/elf_object \
	runtime/filter runtime/memory)
static_blas_SEEDS = $(addprefix $(PROGRAM_DIR)/,plugin-static.so plugin-static-stripped.so)
