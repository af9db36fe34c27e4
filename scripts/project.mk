# Installing, packaging, linting and benchmarking. Nothing here installs a package: scripts/setup does.

.PHONY: install-relocatable example bench lint lint-layers

VERSION := $(shell sed -n 's/.*define DIAGTRACE_VERSION "\(.*\)"/\1/p' preload/common/base/version.h)
BINDIR = $(PREFIX)/bin
LIBDIR = $(PREFIX)/lib
MANDIR = $(PREFIX)/share/man

files_under = $(sort $(shell find $(wildcard $(1)) -type f -not -path '*/__pycache__/*'))

help:
	@printf '%s\n' \
	'make [all]      build libdiagtrace.so, diag-analyze and diag-bench' \
	'make test-quick run the tests that need no other software (first: scripts/setup quick)' \
	'make test       run all the tests (first: scripts/setup test)' \
	'make test-platforms' \
	'                run the tests of linking on clang, glibc 2.28 and emulated aarch64' \
	'make test-wheel check the wheel, on glibc 2.28 too' \
	'make test-packaging' \
	'                compile afresh for the wheel, and for each way to pip install the source' \
	'make test-long  run the tests that take too long for every change' \
	'make fuzz       fuzz each reader for FUZZ_SECONDS (600)' \
	'make gpu-kit    build the checks for NVIDIA hardware, as a folder to take to a GPU' \
	'make test-gpu   build that folder and run it here' \
	'make lint       check format and lint every file (first: scripts/setup lint)' \
	'make lint-layers' \
	'                check only that dependencies follow scripts/lint/layers.txt' \
	'make bench      measure the cost of tracing (first: scripts/setup bench)' \
	'make example    build the program that scripts/demo traces' \
	'make install    install under $$(DESTDIR)$$(PREFIX)' \
	'make uninstall  remove what install put there' \
	'make wheel      write a manylinux wheel to build/dist (first: scripts/setup wheel)' \
	'make dist       write the source tarball' \
	'make clean      remove the build folder' \
	'' \
	'O=DIR           the build folder (build)' \
	'PREFIX=DIR      where it will be installed (/usr/local)' \
	'PYTHON=PROGRAM  the Python that install puts the package in (python3)' \
	'DESTDIR=DIR     a staging root for install and uninstall' \
	'V=1             show the commands' \
	'WERROR=1        make warnings errors' \
	'FILTER=PATTERN  run only some tests, as in FILTER="naming/*"' \
	'TEST_STRICT=1   fail any test that is skipped for lack of a package' \
	'CUDA_HOME=DIR   the CUDA toolkit, which only tests and lint use (/usr/local/cuda)' \
	'GPU_FLAGS=...   options of tests/gpu/run.py, such as --only torch' \
	'BENCH_FLAGS=... options of scripts/bench/main.py, such as --only small' \
	'CC, CFLAGS, CPPFLAGS and LDFLAGS mean what they usually do.'

# Install. diag-analyze finds the preload as ../lib/libdiagtrace.so, so only PREFIX may move them.

PROGRAMS = diag-analyze diag-bench
HEADERS = $(wildcard include/*.h)
MAN_PAGES = $(wildcard man/*.[1-8])
man_path = $(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
PKG_CONFIG_FILE = $(LIBDIR)/pkgconfig/diagtrace.pc
BASH_COMPLETIONS = $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETION = $(PREFIX)/share/zsh/site-functions/_diag-analyze
PYTHON_FILES = $(call files_under,scripts/python/diagtrace)
# Debian's Python does not search the usual folder, so one that PYTHON does search comes first.
PYTHON_SITE = $(shell $(PYTHON) -c 'import site, sys; \
	usual = "$(LIBDIR)/python%d.%d/site-packages" % sys.version_info[:2]; \
	print(next((p for p in site.getsitepackages() if p.startswith("$(LIBDIR)")), usual))')

define install_file
	$(if $(V),,@printf '  %-5s %s\n' INST "$(DESTDIR)$(3)")
	$(Q)install -D -m $(1) $(2) "$(DESTDIR)$(3)"

endef

$(O)/completion.%: $(O)/diag-analyze
	$(call say,GEN)
	$(Q)$< completion $* >$@

# These name no prefix, so a wheel can hold them.
install-relocatable: all $(O)/completion.bash $(O)/completion.zsh
	$(call install_file,755,$(O)/libdiagtrace.so,$(LIBDIR)/libdiagtrace.so)
	$(foreach name,$(PROGRAMS),$(call install_file,755,$(O)/$(name),$(BINDIR)/$(name)))
	$(foreach header,$(HEADERS),$(call install_file,644,$(header),$(PREFIX)/$(header)))
	$(foreach page,$(MAN_PAGES),$(call install_file,644,$(page),$(call man_path,$(page))))
	$(foreach name,$(PROGRAMS),$(call install_file,644,$(O)/completion.bash,$(BASH_COMPLETIONS)/$(name)))
	$(call install_file,644,$(O)/completion.zsh,$(ZSH_COMPLETION))

install: install-relocatable
	$(Q)install -D -m 644 -t "$(DESTDIR)$(PYTHON_SITE)/diagtrace" $(PYTHON_FILES)
	$(call install_file,644,scripts/diagtrace.pc.in,$(PKG_CONFIG_FILE))
	$(Q)sed -i 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' "$(DESTDIR)$(PKG_CONFIG_FILE)"

uninstall:
	$(RM) -r "$(DESTDIR)$(or $(PYTHON_SITE),$(error cannot run $(PYTHON)))/diagtrace"
	$(RM) "$(DESTDIR)$(LIBDIR)/libdiagtrace.so" "$(DESTDIR)$(PKG_CONFIG_FILE)" \
		$(foreach name,$(PROGRAMS),"$(DESTDIR)$(BINDIR)/$(name)") \
		$(foreach name,$(PROGRAMS),"$(DESTDIR)$(BASH_COMPLETIONS)/$(name)") \
		"$(DESTDIR)$(ZSH_COMPLETION)" \
		$(foreach header,$(HEADERS),"$(DESTDIR)$(PREFIX)/$(header)") \
		$(foreach page,$(MAN_PAGES),"$(DESTDIR)$(call man_path,$(page))")

# The tarball is made without git, so that an unpacked one can make another.

DIST_NAME = diagtrace-$(VERSION)
DIST_ROOTS = Makefile README.md CHANGELOG.md LICENSE pyproject.toml preload analyzer include scripts \
	tests man .ci .clang-format .clang-tidy .gitignore .mypy.ini .ruff.toml

dist:
	$(Q)mkdir -p $(O)
	$(Q)tar --create --gzip --file $(O)/$(DIST_NAME).tar.gz --exclude __pycache__ --sort name \
		--owner 0 --group 0 --numeric-owner --transform 's|^|$(DIST_NAME)/|S' \
		$(wildcard $(DIST_ROOTS))
	@echo $(O)/$(DIST_NAME).tar.gz

# The example and the benchmarks.

example: $(O)/gp

$(O)/gp: scripts/example/gp.c
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(CC) $(WARNINGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -llapack -lblas -lm

$(O)/bench/call_loop: scripts/bench/call_loop.c
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(CC) $(WARNINGS) -O2 -pthread -o $@ $< -l:liblapack.so.3 -lblas

$(O)/bench/floor_shim.so: scripts/bench/floor_shim.c
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(CC) $(WARNINGS) -D_GNU_SOURCE -O2 -fPIC -shared -o $@ $< -ldl

$(O)/bench/call_loop.so: scripts/bench/call_loop.c
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(CC) $(WARNINGS) -O2 -pthread -fPIC -shared -o $@ $< -l:liblapack.so.3 -lblas

$(O)/bench/suitesparse: scripts/bench/suitesparse.c
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(CC) $(WARNINGS) -O2 -o $@ $< -lcholmod -lumfpack

$(O)/obj/scripts/bench/no_source_lines.o: PROJECT_CFLAGS += -fPIC -fvisibility=hidden
$(O)/obj/scripts/bench/no_source_lines.o: preload/record/observer.h
$(O)/bench/no_source_lines.so: $(O)/obj/scripts/bench/no_source_lines.o \
	$(filter-out $(O)/obj/preload/features/source_lines/%,$(PRELOAD_OBJECTS)) $(O)/libcommon.a
	$(Q)mkdir -p $(@D)
	$(link_preload)

bench: all $(addprefix $(O)/bench/,call_loop call_loop.so floor_shim.so no_source_lines.so suitesparse)
	$(Q)$(PYTHON) -B scripts/bench/main.py $(BENCH_FLAGS) $(O)

# The CUDA toolkit. CUDA_PROBLEM says why the tests that need its headers cannot be built.

CUDA_HOME ?= /usr/local/cuda
CUDA_INCLUDE_DIRS := $(wildcard $(CUDA_HOME)/include $(CUDA_HOME)/extras/CUPTI/include)
CUDA_CFLAGS := $(addprefix -isystem ,$(CUDA_INCLUDE_DIRS))
cuda_header = $(firstword $(wildcard $(addsuffix /$(1),$(CUDA_INCLUDE_DIRS) /usr/include)))
CUDA_HEADERS = cuda.h cuda_runtime_api.h crt/host_config.h cublas.h cublasLt.h cusolverDn.h cupti.h
CUDA_MISSING := $(firstword $(foreach name,$(CUDA_HEADERS),$(if $(call cuda_header,$(name)),,$(name))))
CUDA_PROBLEM := $(if $(CUDA_MISSING),has no $(CUDA_MISSING),$(if \
	$(shell grep 'define CUDA_VERSION 13' $(call cuda_header,cuda.h)),,is not CUDA 13))
UNBUILDABLE := $(if $(CUDA_PROBLEM),tests/e2e/cuda/standins/% tests/e2e/cuda/programs/% tests/gpu/% \
	tests/e2e/gpu_kit/standins/%) \
	$(if $(call cuda_header,cudnn.h),,tests/e2e/cuda/standins/cudnn_%) \
	$(if $(and $(call cuda_header,cudnn.h),$(if $(CUDA_PROBLEM),,whole)),, \
	tests/e2e/cudnn/programs/% tests/e2e/cudnn/standins/%)

# Lint. A stamp per file and tool lets make -j share out the work and skip what has not changed.

TOOLS = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/diagtrace
TOOLS_VENV = $(TOOLS)/venv
RUFF ?= $(or $(wildcard $(TOOLS_VENV)/bin/ruff),ruff)
MYPY ?= $(or $(wildcard $(TOOLS_VENV)/bin/mypy),mypy)
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
LINT_CFLAGS = $(PROJECT_CFLAGS) $(TEST_CFLAGS) $(CUDA_CFLAGS) -Werror

SOURCES := $(call files_under,preload analyzer include scripts tests .ci)
SHELL_SCRIPTS := $(shell grep -lE '^.!.*/(env )?(ba)?sh$$' $(SOURCES))
# Scripts import their neighbours by bare name, so each folder is a program of its own to mypy.
TYPED_FOLDERS = $(sort $(dir $(filter-out tests/%,$(filter %.py,$(SOURCES)))))
# Between them, these hold or include all the C that only aarch64 compiles.
AARCH64_SOURCES := preload/record/argument_layout.c $(OFFSETS_SOURCE) \
	$(shell grep -l __aarch64__ $(filter preload/%.c,$(SOURCES)) $(wildcard tests/e2e/*/standins/*.c))

stamps = $(patsubst %,$(O)/lint/%.$(1),$(2))

lint: lint-layers $(call stamps,tidy,$(filter-out $(UNBUILDABLE),$(filter %.c,$(SOURCES)))) \
	$(call stamps,tidy-aarch64,$(AARCH64_SOURCES)) \
	$(call stamps,format,$(filter %.c %.h %.cc %.cpp %.cu,$(SOURCES))) \
	$(call stamps,ruff,$(filter %.py,$(SOURCES))) \
	$(call stamps,mypy,$(TYPED_FOLDERS:/=)) \
	$(call stamps,shellcheck,$(SHELL_SCRIPTS)) \
	$(call stamps,mandoc,$(MAN_PAGES))

# It has no stamp, since moving or removing a file can change its answer.
lint-layers: $(COMMON_OBJECTS) $(PRELOAD_OBJECTS) $(ANALYZER_OBJECTS) $(CLI_OBJECTS) $(BENCH_OBJECTS)
	$(call say,LINT)
	$(Q)$(PYTHON) -B scripts/lint/layers.py scripts/lint/layers.txt $(O)/obj

define check
	$(if $(V),,@printf '  %-5s %s (%s)\n' LINT $* $(subst .,,$(suffix $@)))
	$(Q)mkdir -p $(@D) && $(1) && touch $@
endef

# clang-tidy counts the warnings it suppressed in system headers; show its output only on failure.
tidy = { $(CLANG_TIDY) --quiet $< -- $(LINT_CFLAGS) $(1) >$@.log 2>&1 || { cat $@.log; false; }; }

# Each assertion doubles a test's paths, and the static analyzer would spend its whole default
# budget, seconds long, on every one.
$(O)/lint/tests/%: LINT_CFLAGS += -Xclang -analyzer-config -Xclang max-nodes=30000
# The commands get the budget of its shallow mode, a third of the default, so that CI ends in time.
# The preload keeps the whole, since a fault there harms the user's program.
$(O)/lint/analyzer/%: LINT_CFLAGS += -Xclang -analyzer-config -Xclang max-nodes=75000
$(O)/lint/tests/e2e/mpi/%: LINT_CFLAGS += \
	$(patsubst -I%,-isystem %,$(filter -I%,$(shell mpicc.mpich -show)))

$(O)/lint/%.tidy: % .clang-tidy $(filter %.h,$(SOURCES))
	$(call check,$(call tidy,))

$(O)/lint/%.tidy-aarch64: % .clang-tidy $(filter %.h,$(SOURCES))
	$(call check,$(call tidy,--target=aarch64-linux-gnu -isystem /usr/aarch64-linux-gnu/include))

$(O)/lint/%.format: % .clang-format
	$(call check,$(CLANG_FORMAT) --dry-run --Werror $<)

$(O)/lint/%.ruff: % .ruff.toml
	$(call check,$(RUFF) check --quiet --no-cache $< && $(RUFF) format --quiet --no-cache --diff $<)

$(O)/lint/%.mypy: .mypy.ini $(filter %.py,$(SOURCES))
	$(call check,$(MYPY) --config-file .mypy.ini --no-error-summary --cache-dir $@-cache $*/*.py)

$(O)/lint/%.shellcheck: %
	$(call check,shellcheck $<)

$(O)/lint/%.mandoc: %
	$(call check,mandoc -T lint -W warning $<)

include scripts/packaging/wheel.mk $(wildcard tests/packaging/packaging.mk)
