# Stand-ins for HIP, rocBLAS and rocSOLVER, and their callers.

STANDIN_HIP = $(PROGRAM_DIR)/libamdhip64-standin.so

$(call library,libamdhip64-standin.so,$(AREA)/standins/hip.c)

# $(call rocm_release,FOLDER,ROCBLAS'S SONAME,FLAGS)
define rocm_release
$(call library,$(1)/$(2),$(AREA)/standins/rocblas.c $(STANDIN_HIP),$(3))
$(call program,$(1)/calls,rocm_blas, \
	$(3) $(BESIDE) $(BESIDE)/..,$(PROGRAM_DIR)/$(1)/$(2) $(STANDIN_ROCSOLVER) $(STANDIN_HIP))
endef

# It names no rocBLAS, and so takes whichever the program has.
STANDIN_ROCSOLVER = $(PROGRAM_DIR)/librocsolver-standin.so
$(call library,librocsolver-standin.so,$(AREA)/standins/rocsolver.c $(STANDIN_HIP))

$(call rocm_release,rocm-6,librocblas.so.4)
$(call rocm_release,rocm-5.7,librocblas.so.3,-DTRMM_IN_PLACE)
$(call rocm_release,rocm-5-wheel,librocblas-1a2b.so,-DTRMM_IN_PLACE -DWITH_GEMM_EXT2)

ifeq ($(words $(wildcard $(SYSTEM_LIBDIR)/libamdhip64.so $(SYSTEM_LIBDIR)/libhsa-runtime64.so)),2)
$(call program,rocm-runtime,rocm_runtime,-lamdhip64 -lhsa-runtime64)
endif

# A newer release of AMD's libraries than the catalog knows, and what imports from it.

NEWER_ROCM = $(PROGRAM_DIR)/librocsolver-newer.so

$(call standin,librocsolver-newer.so,newer)
$(call standin,libnot-amds.so,newer)

$(call program,rocm-newer-known,rocm_newer,$(BESIDE),$(NEWER_ROCM))
$(call program,rocm-newer-one,rocm_newer,-DUNKNOWN=ONE_UNKNOWN $(BESIDE),$(NEWER_ROCM))
$(call plugin,libmany-unknown.so,rocm_newer,-DUNKNOWN=MORE_UNKNOWN $(BESIDE),$(NEWER_ROCM))
$(call plugin,libcxx-user.so,rocm_newer,-DUNKNOWN=ONLY_CXX $(BESIDE),$(NEWER_ROCM))
$(call plugin,libfft-user.so,rocm_newer,-DUNKNOWN=ONLY_FFT $(BESIDE),$(NEWER_ROCM))
$(call plugin,libhipfft-newer.so,rocm_newer,-DUNKNOWN=ONLY_FFT $(BESIDE),$(NEWER_ROCM))
$(call plugin,libMIOpen-newer.so,rocm_newer,-DUNKNOWN=ONE_UNKNOWN $(BESIDE),$(NEWER_ROCM))
$(call plugin,libone-unlinked.so,rocm_newer,-DUNKNOWN=ONE_UNKNOWN -Xlinker -z -Xlinker lazy)

# hipBLASLt's stand-in, and its caller.

$(call standin,libhipblaslt-standin.so,hipblaslt)
$(call program,hipblaslt-calls,hipblaslt_calls,$(BESIDE),$(PROGRAM_DIR)/libhipblaslt-standin.so)

# MIOpen's stand-in, and its caller.

$(call standin,libMIOpen-standin.so,miopen)
$(call program,miopen-calls,miopen_calls,$(BESIDE),$(PROGRAM_DIR)/libMIOpen-standin.so)

FULL_TIER_PROGRAMS += rocm-runtime
