# The functions with which each tests/e2e/AREA/programs.mk builds its subjects: the programs that the
# tests trace, and the stand-ins, which are small libraries for cases that no installed one shows.
# The tracer takes any libblas-*.so or liblapack-*.so for a BLAS or a LAPACK.

# The folder of the programs.mk that is being read.
AREA = $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

# $(call sources,programs OR standins,NAMES): the area's C file of each name, or else the shared one.
sources = $(foreach name,$(2),$(or $(wildcard $(AREA)/$(1)/$(name).c),tests/e2e/support/$(1)/$(name).c))

# The subjects take none of the flags that the tracer was built with.
SUBJECT_FLAGS = -O2 -gdwarf-4 -D_GNU_SOURCE -Itests/e2e -pthread $(WARNINGS)
SUBJECT_HEADERS := $(wildcard tests/e2e/*/programs/*.h tests/e2e/*/standins/*.h)

# $(call subject,NAME,SOURCES AND LIBRARIES,FLAGS,COMPILER)
define subject_rule
TEST_PROGRAMS += $(PROGRAM_DIR)/$(1)
$(PROGRAM_DIR)/$(1): $(2) $(SUBJECT_HEADERS) $(lastword $(MAKEFILE_LIST))
	$$(call say,CC)
	$$(Q)mkdir -p $$(@D) && $(or $(4),$(CC)) $(SUBJECT_FLAGS) \
		-Xlinker --no-as-needed -o $$@ $(2) $(3)
endef
subject = $(eval $(subject_rule))
library = $(call subject,$(1),$(2),-fPIC -shared -Xlinker -soname=$(notdir $(1)) $(3))
standin = $(call library,$(1),$(call sources,standins,$(2)),$(3))

# Debian's alternatives may point libblas.so.3 at any BLAS, so name the reference one's folder. It
# must be an RPATH, which unlike a RUNPATH also serves LAPACK's own need of the BLAS.
reference = $(SYSTEM_LIBDIR)/$(1)/lib$(1).so.3 \
	-Xlinker --disable-new-dtags -Xlinker -rpath=$(SYSTEM_LIBDIR)/$(1)
REFERENCE_BLAS = $(call reference,blas)
REFERENCE_LAPACK = $(call reference,lapack) $(REFERENCE_BLAS)

# With no run path, so that a test can choose the libraries.
CHOSEN_LAPACK = $(SYSTEM_LIBDIR)/lapack/liblapack.so.3 $(SYSTEM_LIBDIR)/blas/libblas.so.3

BESIDE = -Xlinker -rpath='$$$$ORIGIN'

program = $(call subject,$(1),$(call sources,programs,$(2)) $(4),$(3))
plugin = $(call library,$(1),$(call sources,programs,$(2)) $(4),$(3) -ldl)
