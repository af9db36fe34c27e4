ifeq ($(MACHINE),x86_64)
STATIC_REFERENCE = $(SYSTEM_LIBDIR)/lapack/liblapack.a $(SYSTEM_LIBDIR)/blas/libblas.a -lgfortran -lm

$(call program,kept-registers,kept_registers,,$(AREA)/programs/registers.S)
$(call program,awkward,awkward,-fexceptions,$(AREA)/programs/prologues.S)
$(call program,awkward-no-pie,awkward,-fexceptions -no-pie,$(AREA)/programs/prologues.S)
$(call program,workload-static,workload inside_dgemv,$(STATIC_REFERENCE))
$(call program,opcodes,opcodes,-Ipreload -lZydis,tests/fuzz/prologue.c \
	preload/hook/patching/decode.c preload/hook/patching/prologue.c)

$(call program,own-address,own_address,-ldl)
SYMBOLIC = -Xlinker -Bsymbolic-functions
$(call standin,libblas-own-code.so,self_aware_blas,-DIN_CODE $(SYMBOLIC))
$(call standin,libblas-own-table.so,self_aware_blas,-DIN_TABLE $(SYMBOLIC))
$(call standin,libblas-own-protected.so,self_aware_blas,-DIN_CODE -fvisibility=protected)
$(call standin,libblas-own-known.so,self_aware_blas,-DIN_CODE -DLIKE_BLIS $(SYMBOLIC))
$(call standin,libblas-own-none.so,self_aware_blas,$(SYMBOLIC))

# LAPACK's own makefiles build its testers, from the source that scripts/setup unpacks.
LAPACK_SOURCE = $(TOOLS)/lapack
tester_source = $(LAPACK_SOURCE)/TESTING/$(if $(filter xeig%,$(1)),EIG,LIN)
# -O0 is quickest to build, but with it two of LAPACK 3.11's testers crash even untraced.
tester_flags = $(if $(filter xeigtstc xeigtstz,$(1)),-O2,-O0)

$(PROGRAM_DIR)/static/%: $(LAPACK_SOURCE)/.complete
	$(call say,FC)
	$(Q)mkdir -p $@.build && env -u MAKEFLAGS make -s -C $@.build $* >$@.log 2>&1 \
		-f $(call tester_source,$*)/Makefile VPATH=$(call tester_source,$*) \
		TOPSRCDIR=$(LAPACK_SOURCE) FC=gfortran FFLAGS=$(call tester_flags,$*) \
		FFLAGS_DRV=-O0 LDFLAGS= \
		TMGLIB=$(SYSTEM_LIBDIR)/libtmglib.a LAPACKLIB=$(SYSTEM_LIBDIR)/lapack/liblapack.a \
		BLASLIB=$(SYSTEM_LIBDIR)/blas/libblas.a || { cat $@.log; false; }
	$(Q)mv $@.build/$* $@ && $(RM) -r $@.build $@.log

TEST_PROGRAMS += $(if $(wildcard $(LAPACK_SOURCE)/.complete),$(PROGRAM_DIR)/static/xlintstrfd)

FULL_TIER_PROGRAMS += workload-static opcodes static/%
endif
