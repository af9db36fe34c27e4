# What the analyzer's tests trace. interception.mk, which is read later, defines REFERENCE_LAPACK.

$(call subject,workload,tests/programs/workload.c tests/programs/inside_dgemv.c,$$(REFERENCE_LAPACK))
$(call standin,libblas-sleeping.so,sleeping_blas)

$(O)/tests/e2e: $(O)/obj/tests/unit/trace_builder.o
