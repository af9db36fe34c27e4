# Stand-ins for NVIDIA's libraries, built against the real headers under the real sonames. They
# have a folder of their own, so that nothing but the CUDA tests can find them.

CUDA_STANDINS = $(PROGRAM_DIR)/cuda
CUDA_STANDIN_HEADERS = $(wildcard tests/standins/cuda/*.h)

# $(call cuda_standin,SONAME,SOURCES,FLAGS,LIBRARIES)
cuda_standin = $(call library,cuda/$(1),$(patsubst %,tests/standins/cuda/%.c,$(2)) $(4), \
	$(CUDA_CFLAGS) -Xlinker -Bsymbolic $(3) -ldl)$(eval $(CUDA_STANDINS)/$(1): $(CUDA_STANDIN_HEADERS))

# Like the real ones, all bind to their own functions, and all but the driver version their symbols.
VERSIONED = -Xlinker --default-symver

$(call cuda_standin,libcuda.so.1, \
	driver_device driver_lookup driver_memory driver_modules driver_streams)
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
