$(call program,load-races,load_races,$(REFERENCE_BLAS) -rdynamic -ldl)
$(call program,conventions,conventions,$(BESIDE),$(addprefix $(PROGRAM_DIR)/, \
	libblas-intel.so libblas-unmarked.so libblas-f2c.so liblapack-echo.so))
$(call program,wide-values,wide_values,$(BESIDE),$(addprefix $(PROGRAM_DIR)/, \
	libblas-wide.so libamdhip64-standin.so))

$(call program,dot-lazy,dot,$(REFERENCE_BLAS) -z lazy -z norelro)
$(call program,dot-partial-relro,dot,$(REFERENCE_BLAS) -z lazy -z relro)
$(call program,dot-now,dot,$(REFERENCE_BLAS) -z now -z norelro)
$(call program,dot-full-relro,dot,$(REFERENCE_BLAS) -z now -z relro)
$(call program,dot-no-plt,dot,$(REFERENCE_BLAS) -fno-plt)
$(call program,dot-no-pie,dot,$(REFERENCE_BLAS) -fno-pie -no-pie)
$(call program,dot-gprof,dot,$(REFERENCE_BLAS) -pg -rdynamic)
$(call program,dot-static-blas,dot,-u dgemm_ $(SYSTEM_LIBDIR)/blas/libblas.a -lgfortran)
$(call program,dot-ifunc,dot,$(BESIDE) -z now,$(PROGRAM_DIR)/libblas-ifunc.so)
$(call program,dot-ifunc-lazy,dot,$(BESIDE) -z lazy,$(PROGRAM_DIR)/libblas-ifunc.so)
$(call program,dot-versioned,dot,$(BESIDE) -z now,$(PROGRAM_DIR)/libblas-versioned.so)

$(call program,loader,loader,-ldl)
$(call program,loader-gprof,loader,-ldl -pg -rdynamic)
# Stripped, or its functions would be reported as a static BLAS.
$(call program,loader-own-names,loader own_names,-rdynamic -ldl $(REFERENCE_BLAS) -s)
$(call program,loader-pointers,loader pointers,-rdynamic -ldl $(REFERENCE_BLAS))
$(call program,loader-pointers-no-pie,loader pointers, \
	-rdynamic -ldl $(REFERENCE_BLAS) -fno-pie -no-pie)
$(call program,loader-linked-pointers,loader,-ldl $(BESIDE),$(PROGRAM_DIR)/libpointers.so)

# Only GCC's sanitizer runtimes are sure to be installed, and only it has these options.
sanitized = $(call subject,loader-$(1),$(call sources,programs,loader pointers), \
	-rdynamic -ldl $(REFERENCE_BLAS) $(2),gcc)
$(call sanitized,asan,-fsanitize=address)
$(call sanitized,static-asan,-fsanitize=address -static-libasan)
$(call sanitized,tsan,-fsanitize=thread)

$(call plugin,libpointers.so,pointers,$(REFERENCE_BLAS))
$(call plugin,only-imports.so,only_imports,-Xlinker --hash-style=both \
	-T $(AREA)/programs/only_imports.ld)
$(call plugin,plugin-lp64.so,plugin,$(REFERENCE_BLAS))
$(call plugin,plugin-ilp64.so,plugin,$(call reference,blas64))
$(call plugin,plugin-one.so,plugin,$(BESIDE) -z lazy,$(PROGRAM_DIR)/libblas-one.so)
$(call plugin,plugin-two.so,plugin,$(BESIDE) -z lazy,$(PROGRAM_DIR)/libblas-two.so)
$(call plugin,plugin-underlinked.so,plugin,-z lazy)
$(call plugin,plugin-runpath.so,plugin,-z lazy -Xlinker --enable-new-dtags $(BESIDE)/private)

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
	-Xlinker --version-script=$(AREA)/standins/versioned_blas.map)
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
$(foreach count,3 4,$(call standin,libdecorated-$(count).so,shared_names,-DDECORATED=$(count)))
$(foreach count,11 12,$(call standin,libbare-$(count).so,shared_names,-DBARE=$(count)))

FULL_TIER_PROGRAMS += conventions liblapack-echo.so dot-static-blas plugin-ilp64.so
