$(call subject,killed,tests/programs/killed.c,$(REFERENCE_LAPACK))

storms = $(call subject,storms$(1),tests/programs/storms.c,$(REFERENCE_BLAS) -ldl -lrt $(2),$(3))
$(call storms)
$(call storms,-gcc-asan,-fsanitize=address,gcc)
$(call storms,-gcc-tsan,-fsanitize=thread,gcc)
ifneq ($(wildcard $(shell clang -print-runtime-dir 2>/dev/null)/libclang_rt.tsan*.a),)
$(call storms,-clang-asan,-fsanitize=address,clang)
$(call storms,-clang-tsan,-fsanitize=thread,clang)
endif
