# Small libraries for the cases that no installed one shows. The tracer knows libblas-*.so and
# liblapack-*.so by name.

$(call standin,libblas-one.so,constant_blas,-DANSWER=1)
$(call standin,libblas-two.so,constant_blas,-DANSWER=2)
$(call standin,private/libblas-private.so,constant_blas,-DANSWER=3)
$(call standin,libblas-text-symbols.so,constant_blas,-DANSWER=4 -z noseparate-code)
$(call standin,libblas-sysv-hash.so,constant_blas,-DANSWER=5 -Xlinker --hash-style=sysv)
$(call standin,libblas-no-init.so,constant_blas,-DANSWER=6 -nostartfiles)
# Debian's start files have no landing pads, and would leave the library unguarded.
ifeq ($(MACHINE),aarch64)
$(call standin,libblas-guarded.so,guarded_blas,-mbranch-protection=standard -nostartfiles)
endif
$(call standin,libblas-ifunc.so,ifunc_blas)
$(call standin,libblas-versioned.so,versioned_blas, \
	-Xlinker --version-script=tests/standins/versioned_blas.map)
$(call standin,libblas-pausing.so,pausing_blas)
$(call standin,libblas-spellings.so,spellings_blas)
$(call standin,libblas-latching.so,latching_blas)
$(call standin,libblas-intel.so,hidden_result_blas,-DLIKE_MKL)
$(call standin,libblas-unmarked.so,hidden_result_blas)
$(call standin,libblas-wide.so,wide_values_blas)
$(call standin,libblas-f2c.so,f2c_blas)
$(call standin,liblapack-echo.so,echo_lapack)
$(call standin,libblas-forwarder.so,ddot_wrapper,-ldl)
$(call standin,libddot-wrapper.so,ddot_wrapper,-ldl)
$(call standin,libdlsym-wrapper.so,dlsym_wrapper,-ldl)
$(call standin,libpretend-nfs.so,pretend_nfs)
$(call standin,libtorn-writes.so,torn_writes)
$(call standin,libblas-sleeping.so,sleeping_blas)
$(call standin,crashing/libcuda.so.1,crashing_driver)
$(foreach count,3 4,$(call standin,libdecorated-$(count).so,shared_names,-DDECORATED=$(count)))
$(foreach count,11 12,$(call standin,libbare-$(count).so,shared_names,-DBARE=$(count)))
$(call standin,libblas-faulty.so,faulty_blas,-DSYSTEM_LIBDIR='"$(SYSTEM_LIBDIR)"' -ldl)
