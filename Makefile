O ?= build
PREFIX ?= /usr/local
PYTHON ?= python3
CFLAGS ?= -O2 -g

.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all install uninstall dist clean help

Q = $(if $(V),,@)
say = $(if $(V),,@printf '  %-5s %s\n' $(1) $@)

WARNINGS = -Wall -Wextra $(if $(WERROR),-Werror)
PROJECT_CFLAGS = -std=gnu11 -D_GNU_SOURCE -Ipreload -Ianalyzer -Iinclude $(WARNINGS)
COMPILE = $(CC) $(PROJECT_CFLAGS) -pthread -MMD -MP $(CPPFLAGS) $(CFLAGS)
# The C++ runtime is for its demangler. Naming the file spares the need for a C++ compiler.
DEMANGLER_LIBS = -Wl,--push-state,--no-as-needed,-l:libstdc++.so.6,--pop-state
# Before 2.34 glibc kept some functions in these, so the preload names them wherever it is built.
PRELOAD_LIBS = -Wl,--push-state,--no-as-needed,-l:libdl.so.2,-l:libpthread.so.0,--pop-state
ANALYZER_LIBS = -lcjson -ldw -lelf -lz $(DEMANGLER_LIBS) -lm -ldl

CATALOG_DATA = preload/common/catalog/data
# Builds for other platforms share this.
CATALOG_TABLES = $(O)/catalog_tables.c

objects = $(patsubst %,$(O)/obj/%.o,$(basename $(wildcard $(1))))
COMMON_OBJECTS = $(call objects,preload/common/*/*.c) $(O)/obj/catalog_tables.o
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
OFFSETS_SOURCE = preload/trampoline/asm_offsets.c
TRAMPOLINE_OBJECTS = $(call objects,preload/trampoline/*_$(MACHINE).S)
PRELOAD_OBJECTS = $(TRAMPOLINE_OBJECTS) $(call objects,preload/arch/$(MACHINE)/*.S \
	$(filter-out preload/common/% $(OFFSETS_SOURCE),$(wildcard preload/*/*.c preload/*/*/*.c)))
ANALYZER_OBJECTS = $(call objects,$(filter-out analyzer/cli/% analyzer/bench/%, \
	$(wildcard analyzer/*/*.[cS] analyzer/*/*/*.c analyzer/*/*/*/*.c)))
CLI_OBJECTS = $(call objects,analyzer/cli/*.c analyzer/cli/*/*.c)
BENCH_OBJECTS = $(call objects,analyzer/bench/*/*.[cS] analyzer/bench/*/*/*.c)

all: $(O)/libdiagtrace.so $(O)/diag-analyze $(O)/diag-bench

$(COMMON_OBJECTS) $(PRELOAD_OBJECTS): PROJECT_CFLAGS += -fPIC -fvisibility=hidden \
	-ffunction-sections -fdata-sections -include common/base/oldest_glibc.h

$(O)/obj/%.o: %.c Makefile
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(COMPILE) -c -o $@ $<

$(O)/obj/%.o: %.S Makefile
	$(call say,AS)
	$(Q)mkdir -p $(@D) && $(COMPILE) -c -o $@ $<

$(TRAMPOLINE_OBJECTS): private PROJECT_CFLAGS += -I$(O)
$(TRAMPOLINE_OBJECTS): $(O)/asm_offsets.h

$(O)/asm_offsets.h: $(OFFSETS_SOURCE) Makefile
	$(call say,GEN)
	$(Q)mkdir -p $(@D) && $(COMPILE) -fno-lto -MT $@ -S -o $(@:.h=.s) $< && \
		sed -n 's/.*"->\(.*\)".*/#define \1/p' $(@:.h=.s) >$@

# The compiler's list of dependencies lacks the files that the assembler includes.
$(O)/obj/analyzer/export/page_sources.o: $(wildcard analyzer/export/page/*)
$(O)/obj/analyzer/bench/emit/snippets.o: $(wildcard analyzer/bench/snippets/*)

# The folders are prerequisites too, so that removing a file remakes the tables.
$(O)/catalog_tables.c: $(shell find $(CATALOG_DATA)) $(wildcard scripts/catalog/compile/*.py)
	$(call say,GEN)
	$(Q)mkdir -p $(@D) && $(PYTHON) -B scripts/catalog/compile/generate.py $(CATALOG_DATA) >$@

$(O)/obj/catalog_tables.o: $(CATALOG_TABLES)
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(COMPILE) -c -o $@ $<

$(O)/libcommon.a: $(COMMON_OBJECTS)
$(O)/libanalyzer.a: $(ANALYZER_OBJECTS)
$(O)/libcommon.a $(O)/libanalyzer.a:
	$(call say,AR)
	$(Q)$(RM) $@ && $(AR) rcs $@ $^

# Lazy binding would run the loader on the program's stack in the middle of a traced call.
define link_preload
	$(call say,LINK)
	$(Q)$(CC) -shared -pthread $(CFLAGS) $(LDFLAGS) -Wl,-soname,libdiagtrace.so \
		-Wl,-z,now,-z,nodelete,--no-undefined,--gc-sections -o $@ $^ $(PRELOAD_LIBS)
endef

define link_analyzer
	$(call say,LINK)
	$(Q)$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(ANALYZER_LIBS)
endef

$(O)/libdiagtrace.so: $(PRELOAD_OBJECTS) $(O)/libcommon.a
	$(link_preload)

$(O)/diag-analyze: $(CLI_OBJECTS) $(O)/libanalyzer.a $(O)/libcommon.a
	$(link_analyzer)

# Libraries must find the program's own error handlers, since theirs may end the process. The C++
# runtime is left out because a library may bring a newer one, as PyTorch's does.
$(O)/diag-bench: $(BENCH_OBJECTS) $(O)/libanalyzer.a $(O)/libcommon.a analyzer/bench/exports.list
	$(call say,LINK)
	$(Q)$(CC) -pthread $(CFLAGS) $(LDFLAGS) -Wl,--dynamic-list=$(filter %.list,$^) -o $@ \
		$(filter-out %.list,$^) $(filter-out $(DEMANGLER_LIBS) -ldw -lelf,$(ANALYZER_LIBS)) -lffi

clean:
	$(RM) -r $(O)

-include $(patsubst %.o,%.d,$(COMMON_OBJECTS) $(PRELOAD_OBJECTS) $(ANALYZER_OBJECTS) $(CLI_OBJECTS) \
	$(BENCH_OBJECTS))
-include $(O)/asm_offsets.d scripts/project.mk tests/tests.mk tests/platforms.mk
