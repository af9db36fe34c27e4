# The programs of the CUDA tests. scripts/project.mk finds the toolkit.

ifneq ($(CUDA_PROBLEM),)

.PHONY: cuda-left-out
test test-e2e: cuda-left-out
cuda-left-out:
	@echo 'Leaving out the tests of CUDA tracing: CUDA_HOME ($(CUDA_HOME)) $(CUDA_PROBLEM).' >&2

else

include tests/standins/cuda/standins.mk

$(call subject,cuda/steps,$(wildcard tests/programs/cuda_*steps.c) $(addprefix $(CUDA_STANDINS)/, \
	libcusolver.so.12 libcublas.so.13 libcublasLt.so.13 libcuda.so.1),$(CUDA_CFLAGS) -ldl)
$(call subject,cuda/lookup,tests/programs/cuda_lookup.c,$(CUDA_CFLAGS) -ldl)
$(call subject,cuda/abi,tests/programs/cuda_abi.c,$(CUDA_CFLAGS) -Ipreload)
$(CUDA_STANDINS)/steps: $(CUDA_STANDIN_HEADERS)
$(CUDA_STANDINS)/abi: preload/common/catalog/cuda_abi.h

# These use the toolkit's own libraries, which the tests reach through the link.
CUDA_LIBDIR = $(abspath $(CUDA_HOME))/lib64
cuda_real = $(if $(wildcard $(CUDA_LIBDIR)/$(2)),$(call subject,cuda-real/$(1), \
	tests/programs/cuda_real.c,$(CUDA_CFLAGS) -L$(CUDA_LIBDIR) $(3)))
$(call cuda_real,libraries,libcusolver.so,-lcusolver -lcublas -lcublasLt -lcudart)
$(call cuda_real,shared-runtime,libcudart.so,-DRUNTIME_ONLY -lcudart)
$(call cuda_real,static-runtime,libcudart_static.a,-DRUNTIME_ONLY -lcudart_static -ldl -lrt)

TEST_PROGRAMS += $(PROGRAM_DIR)/cuda-real/lib
$(PROGRAM_DIR)/cuda-real/lib:
	$(Q)mkdir -p $(@D) && ln -sfn $(CUDA_LIBDIR) $@

endif
