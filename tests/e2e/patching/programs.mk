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
$(call standin,libblas-own-none.so,self_aware_blas,$(SYMBOLIC))

FULL_TIER_PROGRAMS += workload-static opcodes
endif
