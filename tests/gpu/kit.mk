# `make gpu-kit` writes the checks for NVIDIA hardware as a folder that needs only glibc, Python
# and CUDA's own libraries. README says how to run it, and how to add a check.

.PHONY: gpu-kit test-gpu

KIT = $(O)/gpu-kit
KIT_OBJ = $(O)/obj/tests/gpu

ifneq ($(CUDA_PROBLEM),)

gpu-kit:
	@echo 'The GPU kit cannot be built: CUDA_HOME ($(CUDA_HOME)) $(CUDA_PROBLEM).' >&2 && false

else

# Each command finds its own copies of its libraries by a run path, which no traced program
# inherits. It must be an RPATH, which unlike a RUNPATH also serves the libraries' own needs.
KIT_LDFLAGS = -Wl,--strip-debug,--disable-new-dtags,-rpath='$$ORIGIN/../lib/$(@F)'
GLIBC_LIBRARIES = /lib(c|m|dl|rt|pthread)\.so

define bundle_libraries
	$(Q)$(RM) -r $(KIT)/lib/$(@F) && mkdir -p $(KIT)/lib/$(@F) && cp -L -t $(KIT)/lib/$(@F) \
		$$(ldd $< | awk '$$2 == "=>" { print $$3 }' | grep -Ev '$(GLIBC_LIBRARIES)')
endef

$(KIT)/bin/diag-analyze: $(O)/diag-analyze tests/gpu/kit.mk
	$(call say,LINK)
	$(bundle_libraries)
	$(Q)mkdir -p $(@D) && $(CC) -pthread $(CFLAGS) $(LDFLAGS) $(KIT_LDFLAGS) -o $@ $(CLI_OBJECTS) \
		$(O)/libanalyzer.a $(O)/libcommon.a $(ANALYZER_LIBS)

$(KIT)/bin/diag-bench: $(O)/diag-bench tests/gpu/kit.mk
	$(call say,LINK)
	$(bundle_libraries)
	$(Q)mkdir -p $(@D) && $(CC) -pthread $(CFLAGS) $(LDFLAGS) $(KIT_LDFLAGS) -o $@ \
		-Wl,--dynamic-list=analyzer/bench/exports.list $(BENCH_OBJECTS) $(O)/libanalyzer.a \
		$(O)/libcommon.a $(filter-out $(DEMANGLER_LIBS) -ldw -lelf,$(ANALYZER_LIBS)) -lffi

$(KIT)/lib/libdiagtrace.so: $(O)/libdiagtrace.so
	$(Q)mkdir -p $(@D) && objcopy --compress-debug-sections $< $@

# A workload is linked to those of these libraries that it calls.
KIT_LIBDIR = $(abspath $(CUDA_HOME))/lib64
KIT_LIBS = -L$(KIT_LIBDIR) -L$(KIT_LIBDIR)/stubs -lm -ldl -lpthread -lcuda $(foreach name,cusolver \
	cusparse cufft cublas cublasLt cudnn nccl,$(if $(wildcard $(KIT_LIBDIR)/lib$(name).so),-l$(name)))
KIT_CFLAGS = -O2 -g -D_GNU_SOURCE -Itests/gpu/workloads/support $(CUDA_CFLAGS)
KIT_HEADERS = $(wildcard tests/gpu/workloads/support/*.h)
KIT_SUPPORT = $(KIT_OBJ)/kernel_count.o
KIT_CXX = $(CXX) -static-libstdc++ -static-libgcc -Wl,--as-needed
NVCC = $(wildcard $(CUDA_HOME)/bin/nvcc)

# cuDNN and NCCL are no part of the toolkit, so a workload that includes their header may be left out.
KIT_ABSENT = $(foreach name,cudnn.h nccl.h,$(if $(call cuda_header,$(name)),,-e '<$(name)>'))
KIT_SOURCES := $(wildcard tests/gpu/workloads/*.c $(if $(NVCC),tests/gpu/workloads/*.cu))
KIT_SOURCES := $(if $(strip $(KIT_ABSENT)),$(shell grep -LF $(KIT_ABSENT) $(KIT_SOURCES)),$(KIT_SOURCES))
KIT_PROGRAMS = $(addprefix $(KIT)/programs/,$(basename $(notdir $(KIT_SOURCES))) \
	$(if $(NVCC),solve-static) emitted)

$(KIT_SUPPORT): tests/gpu/workloads/support/kernel_count.c $(KIT_HEADERS) tests/gpu/kit.mk
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(CC) $(KIT_CFLAGS) $(WARNINGS) -c -o $@ $<

$(KIT)/programs/%: tests/gpu/workloads/%.c $(KIT_SUPPORT) $(KIT_HEADERS)
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(CC) $(KIT_CFLAGS) $(WARNINGS) -o $@ $< $(KIT_SUPPORT) \
		-Wl,--as-needed $(KIT_LIBS) -lcudart

# The driver compiles this PTX for whatever GPU it has.
.PRECIOUS: $(KIT_OBJ)/%.cu.o
$(KIT_OBJ)/%.cu.o: tests/gpu/workloads/%.cu $(KIT_HEADERS)
	$(call say,NVCC)
	$(Q)mkdir -p $(@D) && $(NVCC) $(KIT_CFLAGS) -arch=sm_75 -c -o $@ $<

$(KIT)/programs/%: $(KIT_OBJ)/%.cu.o $(KIT_SUPPORT)
	$(call say,LINK)
	$(Q)mkdir -p $(@D) && $(KIT_CXX) -o $@ $^ $(KIT_LIBS) -lcudart

$(KIT)/programs/%-static: $(KIT_OBJ)/%.cu.o $(KIT_SUPPORT)
	$(call say,LINK)
	$(Q)mkdir -p $(@D) && $(KIT_CXX) -o $@ $^ -lcudart_static $(KIT_LIBS) -lrt

$(KIT)/programs/emitted: $(O)/diag-bench
	$(call say,CC)
	$(Q)mkdir -p $(@D) $(KIT_OBJ) && $< cusolverDnDgetrs --n 64 --emit-c >$(KIT_OBJ)/emitted.c && \
		$(CC) $(KIT_CFLAGS) -o $@ $(KIT_OBJ)/emitted.c -Wl,--as-needed $(KIT_LIBS)

$(KIT)/routines.sh: tests/gpu/bench_lines.py $(O)/catalog_tables.c
	$(call say,GEN)
	$(Q)mkdir -p $(@D) && $(PYTHON) -B $< >$@

KIT_SCRIPTS = $(filter-out %/bench_lines.py,$(wildcard tests/gpu/*.py tests/gpu/README)) \
	tests/gpu/checks tests/gpu/workloads

# The scripts are copied afresh each time, so that a check that was removed does not linger.
gpu-kit: $(addprefix $(KIT)/,bin/diag-analyze bin/diag-bench lib/libdiagtrace.so routines.sh) \
	$(KIT_PROGRAMS)
	$(Q)$(RM) -r $(addprefix $(KIT)/,*.py checks workloads lib/python) && cp -R $(KIT_SCRIPTS) $(KIT)
	$(Q)install -D -m 644 -t $(KIT)/lib/python/diagtrace scripts/python/diagtrace/*.py

test-e2e test-build: gpu-kit
$(O)/lint/tests/gpu/%: LINT_CFLAGS += -Itests/gpu/workloads/support

endif

test-gpu: gpu-kit
	$(Q)CUDA_HOME='$(CUDA_HOME)' $(PYTHON) $(KIT)/run.py --output $(O)/gpu-results $(GPU_FLAGS)
