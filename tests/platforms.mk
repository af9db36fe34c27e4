# The tests of linking, on other platforms. Each has a folder in $(O), where make builds what differs, and
# runs this build's end-to-end tests as tests/e2e/support/platform.h describes.
BUILT_PLATFORMS = clang glibc-2.28 aarch64
PLATFORMS = $(BUILT_PLATFORMS) aarch64-64k
.PHONY: test-platforms platform-programs $(PLATFORMS:%=test-%) $(PLATFORMS:%=build-%)

LINKER_SUITES = binding|scope|pointers|spellings|conventions|arguments|unwinding|thread_state
BLAS_PROGRAMS = libblas-% private/% libbare-% libdecorated-% plugin-% dot-% loader loader-gprof \
	loader-own-names loader-%pointers loader-pointers-no-pie thread-state escapes% load-races \
	hazards libno-shared-mappings.so libfast-path-counter.so
platform_dir = $(abspath $(O)/$(1))

platform-programs: $(filter-out %/dot-static-blas %/dot-static-stripped, \
	$(filter $(addprefix $(PROGRAM_DIR)/,$(WANTED_PROGRAMS)),$(TEST_PROGRAMS)))

clang_NEEDS = clang
clang_BUILD = CC=clang $(O)/clang/libdiagtrace.so
clang_ENVIRONMENT = PLATFORM_TRACER=$(call platform_dir,clang)/libdiagtrace.so
clang_TESTS = @($(LINKER_SUITES)|footprint|live_text|spoiled_trace|worker_threads)/*

# This build's preload, in programs that are linked with the old glibc and run by its loader. The
# system's LAPACK, OpenBLAS and C++ runtime are too new for it.
OLD_GLIBC = $(TOOLS)/glibc-2.28
OLD_SYSROOT = $(OLD_GLIBC)/x86_64-conda-linux-gnu/sysroot
OLD_CC = $(CC) --sysroot=$(OLD_SYSROOT) -B$(OLD_SYSROOT)/usr/lib64 -L$(OLD_SYSROOT)/lib64 \
	-Wl,--dynamic-linker=$(OLD_SYSROOT)/lib64/ld-linux-x86-64.so.2 \
	-Wl,--disable-new-dtags,-rpath=$(OLD_SYSROOT)/lib64:$(OLD_GLIBC)/lib \
	-Wl,-rpath-link=$(SYSTEM_LIBDIR)/blas
TOO_NEW = exception|three_real_*|*_thunks*|python_*|under_a_sanitizer
glibc-2.28_NEEDS = $(OLD_SYSROOT)/lib64/ld-2.28.so
glibc-2.28_BUILD = CC='$(OLD_CC)' SYSTEM_LIBDIR=$(SYSTEM_LIBDIR) platform-programs \
	WANTED_PROGRAMS='$(BLAS_PROGRAMS) only-imports.so running liblapack-threaded.so attach-job'
glibc-2.28_ENVIRONMENT = PLATFORM_PROGRAMS=$(call platform_dir,glibc-2.28)/tests/programs
OLD_GLIBC_CASES = @(binding|scope|pointers|spellings|unwinding|thread_state|reloading|spoiled_trace|late_loading)/!($(TOO_NEW))
glibc-2.28_TESTS = @($(OLD_GLIBC_CASES)|attach/@(keeps|resumes|leaves)_*)

# Debian's arm64 libraries under an emulator that enforces landing pads and checks signed return
# addresses. It cannot run a shell or do without writable code, and Fortran needs another compiler.
ARM_ROOT = $(TOOLS)/aarch64
ARM_LIBDIR = $(ARM_ROOT)/usr/lib/aarch64-linux-gnu
ARM_FLAGS = -mbranch-protection=standard -idirafter $(ARM_ROOT)/usr/include/aarch64-linux-gnu \
	-L$(ARM_LIBDIR) -Wl,-rpath-link=$(ARM_LIBDIR)
aarch64_NEEDS = aarch64-linux-gnu-g++ qemu-aarch64 $(ARM_ROOT)/lib/ld-linux-aarch64.so.1
aarch64_BUILD = CC='aarch64-linux-gnu-gcc $(ARM_FLAGS)' CXX='aarch64-linux-gnu-g++ $(ARM_FLAGS)' \
	SYSTEM_LIBDIR=$(ARM_LIBDIR) $(O)/aarch64/libdiagtrace.so platform-programs \
	WANTED_PROGRAMS='$(BLAS_PROGRAMS) process arguments conventions wide-values throw rocm-6/% \
	controlled% anything% libanything%'
aarch64_ENVIRONMENT = PLATFORM_TRACER=$(call platform_dir,aarch64)/libdiagtrace.so \
	PLATFORM_PROGRAMS=$(call platform_dir,aarch64)/tests/programs \
	PLATFORM_LIBRARIES=$(ARM_LIBDIR) PLATFORM_EMULATOR=qemu-aarch64 \
	QEMU_LD_PREFIX=$(ARM_ROOT) QEMU_CPU=max,sve=off,pauth-impdef=on
ARM_LINKER_CASES = @($(LINKER_SUITES)|footprint)/!(fortran_*|three_real_*|*_written|writes_nothing_*)
ARM_OTHER_CASES = named/!(zlib_*)|control/@(needs|calls_in_a_region)_*|live_text/*locale*|rocm_standins/@(kernel|pointer)_*
aarch64_TESTS = @($(ARM_LINKER_CASES)|$(ARM_OTHER_CASES)|spoiled_trace/@(truncated|while_[st]*))

# The same build with the 64 KiB pages of Grace machines. QEMU 7.2 still keeps its accounts in 4 KiB,
# and takes the end of the loader's last page for unmapped. So strlen faults there with SVE on, and a
# second preload cannot be opened.
aarch64-64k_NEEDS = $(aarch64_NEEDS)
aarch64-64k_ENVIRONMENT = $(aarch64_ENVIRONMENT) QEMU_PAGESIZE=65536
PAGED_TRACES = processes/@(fork|sigkill)|storage/file_size_limit|summary/@(a_forked|a_trace_at)_*
aarch64-64k_TESTS = @(@(binding|pointers|unwinding)/!(*_written)|$(PAGED_TRACES))
build-aarch64-64k: build-aarch64

missing_for = $(firstword $(foreach need,$($(1)_NEEDS),$(if $(shell command -v $(need)),,$(need))))

$(BUILT_PLATFORMS:%=build-%): build-%: $(CATALOG_TABLES)
	+$(Q)$(if $(call missing_for,$*),:,$(MAKE) --no-print-directory O=$(O)/$* \
		CATALOG_TABLES=$(CATALOG_TABLES) CFLAGS=-O2 $($*_BUILD))

$(PLATFORMS:%=test-%): test-%: build-% $(O)/tests/e2e all
	$(Q)$(if $(call missing_for,$*), \
		$(call skip,$*: no $(call missing_for,$*); see scripts/setup test), \
		echo '$*:' && $($*_ENVIRONMENT) $(O)/tests/e2e --filter '$(or $(FILTER),$($*_TESTS))' \
		$(if $(V),--verbose) $(TEST_FLAGS))

test-clang: $(TEST_PROGRAMS)
# scripts/setup installs the old glibc and the cross compiler only on x86-64.
test-platforms: $(if $(filter x86_64,$(MACHINE)),$(PLATFORMS:%=test-%),test-clang)
