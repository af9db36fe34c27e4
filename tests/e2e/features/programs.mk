$(call program,captured,captured,-llapacke $(CHOSEN_LAPACK) -lz -lm)
$(call program,nans,nans,-rdynamic -llapacke $(CHOSEN_LAPACK) -lz -lm)
$(call program,planted_nans,planted_nans,-llapacke $(CHOSEN_LAPACK) -lm)
$(call standin,crashing/libcuda.so.1,crashing_driver)

# Files with a BLAS linked into them.
HIDDEN_BLAS = $(SYSTEM_LIBDIR)/blas/libblas.a -Xlinker --exclude-libs=ALL

$(call plugin,plugin-static.so,static_plugin,$(HIDDEN_BLAS))
$(call plugin,plugin-static-stripped.so,static_plugin,$(HIDDEN_BLAS) -s)
$(call plugin,plugin-static-silent.so,silent_plugin,-u daxpy_ -u dcopy_ -u dswap_ $(HIDDEN_BLAS))
$(call subject,dot-static-stripped,tests/e2e/hook/programs/dot.c, \
	-u dgemm_ $(SYSTEM_LIBDIR)/blas/libblas.a -lgfortran -s)

# One program that uses diagtrace.h, built in each way that a user might.
controlled = $(call subject,$(1),$(AREA)/programs/controlled.c $(PROGRAM_DIR)/libinside-dgemv.so, \
	$(2) -Iinclude $(BESIDE) $(REFERENCE_LAPACK) -lm,$(3)) \
	$(eval $(PROGRAM_DIR)/$(1): include/diagtrace.h)

$(call controlled,controlled,-fPIE -pie)
$(call controlled,controlled-no-pie,-fno-pie -no-pie)
$(call controlled,controlled-cxx,-fno-pie -no-pie,$(CXX) -Wno-deprecated)

# The loader prefers its functions to libc's, and it counts their calls.
$(call program,heap-counter,heap_counter,$(REFERENCE_BLAS) -Iinclude -rdynamic)

# One program with each kind of debug information that a call site may have.
callers = $(call program,callers$(1),callers,-O1 -g0 -Xlinker --build-id $(2) -lblas)
$(call callers,,-g)
$(call callers,-fixed,-g -no-pie)
$(call callers,-stripped,-s)
$(call callers,-anonymous,-g -Xlinker --build-id=none)

FULL_TIER_PROGRAMS += captured nans planted_nans controlled-cxx dot-static-stripped
