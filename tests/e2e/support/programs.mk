# The programs and stand-ins that several areas use.

$(call program,process,process inside_dgemv,$(REFERENCE_BLAS))
$(call program,workload,workload inside_dgemv,$(REFERENCE_LAPACK))
$(call program,long-run,long_run,-Iinclude $(REFERENCE_LAPACK))
$(call program,faults,faults,-llapacke $(CHOSEN_LAPACK))
$(call program,hazards,hazards inside_dgemv,$(REFERENCE_BLAS) -z now)
$(call plugin,libinside-dgemv.so,inside_dgemv,$(REFERENCE_BLAS))

# Only GCC's sanitizer runtimes are sure to be installed.
$(foreach kind,address thread,$(call subject,hazards-$(kind), \
	$(call sources,programs,hazards inside_dgemv),$(REFERENCE_BLAS) -fsanitize=$(kind),gcc))

$(call standin,libblas-one.so,constant_blas,-DANSWER=1)
$(call standin,libblas-two.so,constant_blas,-DANSWER=2)
$(call standin,libblas-sleeping.so,sleeping_blas)
$(call standin,libno-shared-mappings.so,no_shared_mappings)
$(call standin,libfast-path-counter.so,fast_path_counter)

FULL_TIER_PROGRAMS += faults
