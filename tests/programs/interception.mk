# The programs of the interception and recording tests.

GFORTRAN ?= gfortran

$(call program,process,process inside_dgemv,$(REFERENCE_BLAS))
$(call program,thread-state,thread_state inside_dgemv,$(REFERENCE_BLAS) -lm -z now)
$(call program,escapes,escapes inside_dgemv,$(REFERENCE_BLAS) -U_FORTIFY_SOURCE)
$(call program,escapes-fortified,escapes inside_dgemv, \
	$(REFERENCE_BLAS) -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
$(call program,load-races,load_races,$(REFERENCE_BLAS) -rdynamic -ldl)
$(call program,arguments,arguments,-l:liblapacke.so.3 $(REFERENCE_LAPACK) -fno-inline)
$(call program,conventions,conventions,$(BESIDE),$(addprefix $(PROGRAM_DIR)/, \
	libblas-intel.so libblas-unmarked.so libblas-f2c.so liblapack-echo.so))
$(call program,wide-values,wide_values,$(BESIDE),$(addprefix $(PROGRAM_DIR)/, \
	libblas-wide.so libamdhip64-standin.so))
$(call library,libinside-dgemv.so,tests/programs/inside_dgemv.c,$(REFERENCE_BLAS))
$(call subject,throw,tests/programs/throw.cc $(PROGRAM_DIR)/libinside-dgemv.so, \
	$(BESIDE) $(REFERENCE_BLAS),$(CXX))
$(call subject,fortran-32,tests/programs/fortran_caller.f90,$(REFERENCE_LAPACK),$(GFORTRAN))
$(call subject,fortran-64,tests/programs/fortran_caller.f90, \
	-fdefault-integer-8 $(call reference,lapack64) $(call reference,blas64),$(GFORTRAN))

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
sanitized = $(call subject,loader-$(1),tests/programs/loader.c tests/programs/pointers.c, \
	-rdynamic -ldl $(REFERENCE_BLAS) $(2),gcc)
$(call sanitized,asan,-fsanitize=address)
$(call sanitized,static-asan,-fsanitize=address -static-libasan)
$(call sanitized,tsan,-fsanitize=thread)

$(call plugin,libpointers.so,pointers,$(REFERENCE_BLAS))
$(call plugin,only-imports.so,only_imports,-Xlinker --hash-style=both \
	-T tests/programs/only_imports.ld)
$(call plugin,plugin-lp64.so,plugin,$(REFERENCE_BLAS))
$(call plugin,plugin-ilp64.so,plugin,$(call reference,blas64))
$(call plugin,plugin-one.so,plugin,$(BESIDE) -z lazy,$(PROGRAM_DIR)/libblas-one.so)
$(call plugin,plugin-two.so,plugin,$(BESIDE) -z lazy,$(PROGRAM_DIR)/libblas-two.so)
$(call plugin,plugin-underlinked.so,plugin,-z lazy)
$(call plugin,plugin-runpath.so,plugin,-z lazy -Xlinker --enable-new-dtags $(BESIDE)/private)
