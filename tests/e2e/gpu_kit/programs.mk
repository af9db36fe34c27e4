# The kit itself is built by tests/gpu/kit.mk, and runs on the stand-ins of tests/e2e/cuda.

ifeq ($(CUDA_PROBLEM),)
$(call cuda_standin,runtime/libcudart.so.13,cudart,$(VERSIONED), \
	tests/e2e/cuda/standins/runtime.c $(CUDA_STANDINS)/libcuda.so.1)
endif
