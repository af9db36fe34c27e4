# Programs that are linked with NVIDIA's real libraries, and stand-ins for the calls that cannot
# succeed without a device. cuda/programs.mk has been read already.

ifeq ($(CUDA_PROBLEM),)

shapes_program = $(if $(wildcard $(CUDA_LIBDIR)/lib$(2).so),$(call subject,cuda-shapes/$(1), \
	$(AREA)/programs/$(1).c,$(CUDA_CFLAGS) -L$(CUDA_LIBDIR) -Xlinker -z -Xlinker lazy -l$(2) $(3)))

$(call shapes_program,products,cublas,-lcublasLt)
$(call shapes_program,transforms,cufft)
$(call shapes_program,sparse,cusparse)
$(call shapes_program,collectives,nccl)

shapes_standin = $(if $(call cuda_header,$(2).h),$(call library,cuda-shapes/standins/$(1), \
	$(AREA)/standins/$(2).c $(3),$(CUDA_CFLAGS) -Xlinker -Bsymbolic $(4) -ldl))

$(call shapes_standin,libcufft.so.12,cufft, \
	tests/e2e/cuda/standins/strict.c tests/e2e/cuda/standins/runtime.c,$(VERSIONED))
$(call shapes_standin,libcusparse.so.12,cusparse,,$(VERSIONED))
$(call shapes_standin,libnccl.so.2,nccl)

endif
