# The programs of the CUDA tests. scripts/project.mk finds the toolkit.

ifneq ($(CUDA_PROBLEM),)

.PHONY: cuda-left-out
test test-e2e: cuda-left-out
cuda-left-out:
	@echo 'Leaving out the tests of CUDA tracing: CUDA_HOME ($(CUDA_HOME)) $(CUDA_PROBLEM).' >&2

else

# Stand-ins for NVIDIA's libraries, built against the real headers under the real sonames. They
# have a folder of their own, so that nothing but the CUDA tests can find them.

CUDA_STANDINS = $(PROGRAM_DIR)/cuda

# $(call cuda_standin,SONAME,SOURCES,FLAGS,LIBRARIES)
cuda_standin = $(call library,cuda/$(1),$(call sources,standins,$(2)) $(4), \
	$(CUDA_CFLAGS) -Xlinker -Bsymbolic $(3) -ldl)

# Like the real ones, all bind to their own functions, and all but the driver version their symbols.
VERSIONED = -Xlinker --default-symver

$(call cuda_standin,libcuda.so.1, \
	driver_clock driver_device driver_graphs driver_lookup driver_memory driver_modules \
	driver_streams)
$(call cuda_standin,libcupti.so.13,cupti_activity cupti_callbacks,$(VERSIONED))
$(call cuda_standin,newer/libcupti.so.13,cupti_activity cupti_callbacks,$(VERSIONED) -DNEWER)
$(call cuda_standin,refusing/libcupti.so.13,cupti_activity cupti_callbacks,$(VERSIONED) -DREFUSING)
$(call cuda_standin,older/libcupti.so.12,cupti_activity cupti_callbacks,$(VERSIONED))
$(call cuda_standin,older/libcudart.so.12,runtime)
$(call cuda_standin,newer/libprofiler.so,profiler,-Xlinker -z -Xlinker now -Xlinker --disable-new-dtags \
	-Xlinker -rpath=$(abspath $(CUDA_STANDINS))/newer,$(CUDA_STANDINS)/newer/libcupti.so.13)
$(call cuda_standin,libcublas.so.13,cublas runtime,$(VERSIONED))
$(call cuda_standin,libcublasLt.so.13,cublas_lt runtime,$(VERSIONED))
$(call cuda_standin,libcusolver.so.12,cusolver cusolver_modes runtime,$(VERSIONED), \
	$(CUDA_STANDINS)/libcublas.so.13)
$(call cuda_standin,strict/libcublas.so.13,strict_cublas strict runtime,$(VERSIONED))
$(call cuda_standin,strict/libcublasLt.so.13,strict_cublas_lt strict runtime,$(VERSIONED))
$(call cuda_standin,strict/libcusolver.so.12,strict_cusolver cusolver_modes strict runtime, \
	$(VERSIONED))
$(call cuda_standin,other-releases/libnccl.so.2,other_nccl)
$(call cuda_standin,other-releases/libcudnn.so.8,other_cudnn)
$(call cuda_standin,other-releases/libcuda.so.1,other_driver)
$(call cuda_standin,libhide-profiler.so,hide_cupti)
ifneq ($(call cuda_header,cudnn.h),)
$(call cuda_standin,libcudnn.so.9,cudnn_front,$(VERSIONED))
$(call cuda_standin,libcudnn_ops.so.9,cudnn_ops runtime,$(VERSIONED))
endif

$(call subject,cuda/steps,$(wildcard $(AREA)/programs/cuda_*steps.c) $(addprefix $(CUDA_STANDINS)/, \
	libcusolver.so.12 libcublas.so.13 libcublasLt.so.13 libcuda.so.1),$(CUDA_CFLAGS) -Iinclude -ldl)
$(call subject,cuda/loops,$(addprefix tests/gpu/workloads/,loops.c support/kernel_count.c) \
	$(CUDA_STANDINS)/libcuda.so.1,$(CUDA_CFLAGS) -Itests/gpu/workloads/support -ldl)
$(PROGRAM_DIR)/cuda/loops: tests/gpu/workloads/support/spin_kernel.h
$(call subject,cuda/products,$(AREA)/programs/cuda_products.c $(addprefix $(CUDA_STANDINS)/, \
	libcublas.so.13 libcublasLt.so.13 libcuda.so.1),$(CUDA_CFLAGS))
$(call subject,cuda/lookup,$(AREA)/programs/cuda_lookup.c,$(CUDA_CFLAGS) -ldl)
$(call subject,cuda/abi,$(AREA)/programs/cuda_abi.c,$(CUDA_CFLAGS) -Ipreload)
$(CUDA_STANDINS)/abi: preload/common/catalog/cuda_abi.h

# These use the toolkit's own libraries, which the tests reach through the link.
CUDA_LIBDIR = $(abspath $(CUDA_HOME))/lib64
cuda_real = $(if $(wildcard $(CUDA_LIBDIR)/$(2)),$(call subject,cuda-real/$(1), \
	$(AREA)/programs/cuda_real.c,$(CUDA_CFLAGS) -L$(CUDA_LIBDIR) $(3)))
$(call cuda_real,libraries,libcusolver.so,-lcusolver -lcublas -lcublasLt -lcudart)
$(call cuda_real,shared-runtime,libcudart.so,-DRUNTIME_ONLY -lcudart)
$(call cuda_real,static-runtime,libcudart_static.a,-DRUNTIME_ONLY -lcudart_static -ldl -lrt)

TEST_PROGRAMS += $(PROGRAM_DIR)/cuda-real/lib
$(PROGRAM_DIR)/cuda-real/lib:
	$(Q)mkdir -p $(@D) && ln -sfn $(CUDA_LIBDIR) $@

endif

FULL_TIER_PROGRAMS += cuda%
