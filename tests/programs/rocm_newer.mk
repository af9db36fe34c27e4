# A newer release of AMD's libraries than the catalog knows, and what imports from it.

SUBJECT_HEADERS += tests/standins/rocm/newer.h
NEWER_ROCM = $(PROGRAM_DIR)/librocsolver-newer.so

$(call standin,librocsolver-newer.so,rocm/newer)
$(call standin,libnot-amds.so,rocm/newer)

$(call program,rocm-newer-known,rocm_newer,$(BESIDE),$(NEWER_ROCM))
$(call program,rocm-newer-one,rocm_newer,-DUNKNOWN=ONE_UNKNOWN $(BESIDE),$(NEWER_ROCM))
$(call plugin,libmany-unknown.so,rocm_newer,-DUNKNOWN=MORE_UNKNOWN $(BESIDE),$(NEWER_ROCM))
$(call plugin,libcxx-user.so,rocm_newer,-DUNKNOWN=ONLY_CXX $(BESIDE),$(NEWER_ROCM))
$(call plugin,libfft-user.so,rocm_newer,-DUNKNOWN=ONLY_FFT $(BESIDE),$(NEWER_ROCM))
$(call plugin,libhipfft-newer.so,rocm_newer,-DUNKNOWN=ONLY_FFT $(BESIDE),$(NEWER_ROCM))
$(call plugin,libMIOpen-newer.so,rocm_newer,-DUNKNOWN=ONE_UNKNOWN $(BESIDE),$(NEWER_ROCM))
$(call plugin,libone-unlinked.so,rocm_newer,-DUNKNOWN=ONE_UNKNOWN -Xlinker -z -Xlinker lazy)
