# Each NAME.c here is a libFuzzer target. Its seeds are the files and folders in NAME_SEEDS, which
# a fragment NAME.mk may set and give rules for, as it may NAME_FUZZ_FLAGS. NAME.dict is its
# dictionary. Everything lands in $(FUZZ_DIR)/NAME: the program, its corpus, its log and the inputs
# that failed.
.PHONY: fuzz fuzz-build test-fuzz

FUZZ_DIR = $(O)/fuzz
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_RUNS ?= 1000
ALL_FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_TARGETS ?= $(ALL_FUZZ_TARGETS)

FUZZ_CFLAGS ?= -O1 -gline-tables-only
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_COMPILE = $(FUZZ_CC) $(PROJECT_CFLAGS) -pthread -MMD -MP $(CPPFLAGS) $(FUZZ_CFLAGS) \
	$(SANITIZERS) -fsanitize=fuzzer-no-link

fuzz_objects = $(patsubst $(O)/obj/%,$(FUZZ_DIR)/obj/%,$(1))
FUZZED_OBJECTS = $(call fuzz_objects,$(COMMON_OBJECTS) $(ANALYZER_OBJECTS) \
	$(call objects,tests/fuzz/support/*.c))

$(FUZZ_DIR)/obj/%.o: %.c tests/fuzz/fuzz.mk
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(FUZZ_COMPILE) -c -o $@ $<

$(FUZZ_DIR)/obj/%.o: %.S tests/fuzz/fuzz.mk
	$(call say,AS)
	$(Q)mkdir -p $(@D) && $(FUZZ_COMPILE) -c -o $@ $<

$(FUZZ_DIR)/obj/catalog_tables.o: $(O)/catalog_tables.c
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(FUZZ_COMPILE) -c -o $@ $<

$(FUZZ_DIR)/libfuzzed.a: $(FUZZED_OBJECTS)
	$(call say,AR)
	$(Q)$(RM) $@ && $(AR) rcs $@ $^

# A target that needs more of the project lists the objects as prerequisites of its program.
$(FUZZ_DIR)/%/fuzzer: $(FUZZ_DIR)/obj/tests/fuzz/%.o $(FUZZ_DIR)/libfuzzed.a
	$(call say,LINK)
	$(Q)mkdir -p $(@D) && $(FUZZ_CC) -pthread $(SANITIZERS) -fsanitize=fuzzer -o $@ \
		$(filter %.o,$^) $(filter %.a,$^) $(ANALYZER_LIBS)

include $(filter-out %/fuzz.mk,$(wildcard tests/fuzz/*.mk))

# What the project prints is dropped; the sanitizers' reports are not. Leaks are looked for only at
# exit, since each newly interned text would set off a search.
run_fuzzer = $< -close_fd_mask=3 -detect_leaks=0 -timeout=60 -print_final_stats=1 \
	-print_funcs=0 -artifact_prefix=$(<D)/ \
	$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $($*_FUZZ_FLAGS) $(1) $(<D)/seeds \
	>$(<D)/log 2>&1 || { tail -n 60 $(<D)/log; false; }

define fuzz_target
.SECONDARY: $(FUZZ_DIR)/obj/tests/fuzz/$(1).o
fuzz-$(1) test-fuzz-$(1): $(FUZZ_DIR)/$(1)/seeds
$(FUZZ_DIR)/$(1)/seeds: $($(1)_SEEDS)
	$$(Q)$$(RM) -r $$@ && mkdir -p $$@ $$(if $$^,&& cp -r $$^ $$@)
endef
$(foreach name,$(ALL_FUZZ_TARGETS),$(eval $(call fuzz_target,$(name))))

$(ALL_FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(FUZZ_DIR)/%/fuzzer
	$(Q)mkdir -p $(<D)/corpus && \
		$(call run_fuzzer,-max_total_time=$(FUZZ_SECONDS) $(FUZZ_FLAGS) $(<D)/corpus)
	$(Q)sed -n 's/^#\([0-9]*\).DONE *\(cov: [0-9]*\).*/$*: \1 runs, \2/p' $(<D)/log

$(ALL_FUZZ_TARGETS:%=test-fuzz-%): test-fuzz-%: $(FUZZ_DIR)/%/fuzzer
	$(call say,FUZZ)
	$(Q)$(RM) -r $(<D)/scratch && mkdir $(<D)/scratch && \
		$(call run_fuzzer,-seed=1 -runs=$(FUZZ_RUNS) -reload=0 $(<D)/scratch)

fuzz-build: $(FUZZ_TARGETS:%=$(FUZZ_DIR)/%/fuzzer) $(FUZZ_TARGETS:%=$(FUZZ_DIR)/%/seeds)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

ifeq ($(wildcard $(shell $(FUZZ_CC) -print-runtime-dir 2>/dev/null)/libclang_rt.fuzzer*),)
test-fuzz:
	@$(call skip,the fuzz targets: they need $(FUZZ_CC) and its libFuzzer (libclang-rt-dev))
else
test-fuzz: $(FUZZ_TARGETS:%=test-fuzz-%)
endif

-include $(shell find $(wildcard $(FUZZ_DIR)/obj) /dev/null -name '*.d')
