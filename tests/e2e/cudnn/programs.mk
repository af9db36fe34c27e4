# These use the toolkit's own cuDNN, and a stand-in for only those calls that need a device.

ifeq ($(CUDA_PROBLEM),)
ifneq ($(call cuda_header,cudnn.h),)

REAL_CUDNN = -L$(abspath $(CUDA_HOME))/lib64 -Xlinker -rpath=$(abspath $(CUDA_HOME))/lib64 -lcudnn

$(call subject,cudnn/steps,$(wildcard $(AREA)/programs/*_steps.c),$(CUDA_CFLAGS) -Ipreload $(REAL_CUDNN))
$(PROGRAM_DIR)/cudnn/steps: preload/features/cudnn/cudnn_abi.h tests/gpu/workloads/support/cudnn_graphs.h
$(call library,cudnn/libcudnn_device.so,$(AREA)/standins/device.c \
	$(addprefix tests/e2e/cuda/standins/,strict.c runtime.c),$(CUDA_CFLAGS) $(REAL_CUDNN) -ldl)
$(call library,cudnn/libcudnn_plans.so,$(AREA)/standins/plans.c \
	$(addprefix tests/e2e/cuda/standins/,strict.c runtime.c),$(CUDA_CFLAGS) $(REAL_CUDNN) -ldl)

endif
endif

FULL_TIER_PROGRAMS += cudnn%
