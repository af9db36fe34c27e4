# AMD's stack.

ROCM_STANDINS = tests/standins/rocm
SUBJECT_HEADERS += $(ROCM_STANDINS)/api.h
STANDIN_HIP = $(PROGRAM_DIR)/libamdhip64-standin.so

$(call library,libamdhip64-standin.so,$(ROCM_STANDINS)/hip.c)

# $(call rocm_release,FOLDER,ROCBLAS'S SONAME,FLAGS)
define rocm_release
$(call library,$(1)/$(2),$(ROCM_STANDINS)/rocblas.c $(STANDIN_HIP),$(3))
$(call program,$(1)/calls,rocm_blas, \
	$(3) $(BESIDE) $(BESIDE)/..,$(PROGRAM_DIR)/$(1)/$(2) $(STANDIN_ROCSOLVER) $(STANDIN_HIP))
endef

# It names no rocBLAS, and so takes whichever the program has.
STANDIN_ROCSOLVER = $(PROGRAM_DIR)/librocsolver-standin.so
$(call library,librocsolver-standin.so,$(ROCM_STANDINS)/rocsolver.c $(STANDIN_HIP))

$(call rocm_release,rocm-6,librocblas.so.4)
$(call rocm_release,rocm-5.7,librocblas.so.3,-DTRMM_IN_PLACE)
$(call rocm_release,rocm-5-wheel,librocblas-1a2b.so,-DTRMM_IN_PLACE -DWITH_GEMM_EXT2)

ifeq ($(words $(wildcard $(SYSTEM_LIBDIR)/libamdhip64.so $(SYSTEM_LIBDIR)/libhsa-runtime64.so)),2)
$(call program,rocm-runtime,rocm_runtime,-lamdhip64 -lhsa-runtime64)
endif
