# The manylinux wheel. Its commands are built against glibc 2.28, with every other library linked in.
# Shared copies would not do: their symbols would override those of the libraries that diag-bench loads.

.PHONY: wheel

WHEEL_DIR = $(O)/wheel
WHEEL_PREFIX = $(WHEEL_DIR)/prefix
CJSON_SOURCE ?= $(TOOLS)/cjson

# scripts/setup fills this with conda-forge's sysroot and static libraries.
MANYLINUX = $(TOOLS)/manylinux
MANYLINUX_SYSROOT = $(MANYLINUX)/x86_64-conda-linux-gnu/sysroot
MANYLINUX_CC = $(CC) --sysroot=$(MANYLINUX_SYSROOT) -B$(MANYLINUX_SYSROOT)/usr/lib64 \
	-L$(MANYLINUX_SYSROOT)/lib64 -isystem $(MANYLINUX)/include -isystem $(WHEEL_DIR)/include
# libelf.a has a crc32 of its own, with other types, so zlib's must be found first.
BUNDLED_LIBS = $(WHEEL_DIR)/cJSON.o -u crc32 \
	$(patsubst %,$(MANYLINUX)/lib/lib%.a,z dw elf z zstd lzma bz2 ffi) \
	$(wildcard $(MANYLINUX)/lib/gcc/*/*/libsupc++.a)

$(MANYLINUX)/licenses $(CJSON_SOURCE)/cJSON.c $(TOOLS_VENV)/bin/auditwheel:
	@echo 'The wheel needs $@: run `scripts/setup wheel`.' >&2 && false

$(WHEEL_DIR)/cJSON.o: $(CJSON_SOURCE)/cJSON.c $(MANYLINUX)/licenses
	$(call say,CC)
	$(Q)install -D -m 644 $(<D)/cJSON.h $(@D)/include/cjson/cJSON.h
	$(Q)$(MANYLINUX_CC) -O2 -fPIC -DENABLE_LOCALES -c -o $@ $<
	$(Q)$(RM) $(PROGRAMS:%=$(@D)/%)

wheel: $(WHEEL_DIR)/cJSON.o $(TOOLS_VENV)/bin/auditwheel
	$(Q)$(RM) -r $(WHEEL_PREFIX) $(WHEEL_DIR)/*.whl $(O)/dist/diagtrace-*.whl
	+$(Q)$(MAKE) --no-print-directory O=$(WHEEL_DIR) CC='$(MANYLINUX_CC)' CPPFLAGS= CFLAGS=-O2 \
		LDFLAGS='-L$(MANYLINUX)/lib -Wl,--strip-debug,--as-needed' \
		ANALYZER_LIBS='$(BUNDLED_LIBS) -lm -ldl' \
		DESTDIR=$(WHEEL_PREFIX) PREFIX= install-relocatable
	$(Q)cp -R $(MANYLINUX)/licenses $(WHEEL_PREFIX)/licenses
	$(Q)install -D -m 644 $(CJSON_SOURCE)/LICENSE $(WHEEL_PREFIX)/licenses/cjson/LICENSE
	$(Q)cp scripts/packaging/NOTICE $(WHEEL_PREFIX)/licenses
	$(Q)DIAGTRACE_PREBUILT=$(WHEEL_PREFIX) $(TOOLS_VENV)/bin/python -B -m build --wheel \
		--no-isolation --outdir $(WHEEL_DIR)
	$(Q)PATH="$(TOOLS_VENV)/bin:$$PATH" auditwheel repair --only-plat \
		--plat manylinux_2_28_x86_64 --wheel-dir $(O)/dist $(WHEEL_DIR)/*.whl
