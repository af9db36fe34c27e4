# What takes too long for every change: the fault tests at full length, and LAPACK's test suite.
.PHONY: test-long test-long-attach test-long-faults test-long-lapack test-long-static

test-long: test-long-attach test-long-faults test-long-lapack $(if $(filter x86_64,$(MACHINE)),test-long-static)

test-long-faults: $(O)/tests/e2e all $(TEST_PROGRAMS)
	$(Q)TEST_LONG=1 $< --filter '@(kills|storms)/*' $(TEST_FLAGS)

test-long-attach: $(O)/tests/e2e all $(TEST_PROGRAMS)
	$(Q)TEST_LONG=1 $< --filter '@(attach|attach_real)/*' $(TEST_FLAGS)

# A run is TESTER-INPUT, paired as in LAPACK's own TESTING/Makefile.
lapack_runs = xlintst$(1)-$(1)test xlintstrf$(1)-$(1)test_rfp $(addprefix xeigtst$(1)-, \
	nep sep se2 svd glm gqr gsv csd lse $(addprefix $(1),ec ed gg gd sb sg bal bak gbal gbak bb))
LAPACK_RUNS = $(foreach precision,s d c z,$(call lapack_runs,$(precision))) \
	xlintstds-dstest xlintstzc-zctest
LAPACK_RUN = tests/e2e/real/programs/lapack_run.sh $(SYSTEM_LIBDIR) $(subst -, ,$*)
LAPACK_RESULTS = $(O)/tests/lapack

test-long-lapack: $(foreach mode,untraced trace summary,$(LAPACK_RUNS:%=$(LAPACK_RESULTS)/%.$(mode)))
	@echo '$(words $(LAPACK_RUNS)) runs of LAPACK'"'s testers print the same traced, in both modes"

$(LAPACK_RESULTS)/%.untraced:
	$(Q)mkdir -p $(@D) && $(LAPACK_RUN) >$@

define lapack_rule
$(LAPACK_RESULTS)/%.$(1): $(LAPACK_RESULTS)/%.untraced $(O)/libdiagtrace.so $(O)/diag-analyze
	$$(Q)$$(LAPACK_RUN) $(abspath $(O)) $(1) >$$@ && diff $$< $$@
endef
$(foreach mode,trace summary,$(eval $(call lapack_rule,$(mode))))

# The same runs, with testers that are linked statically and then patched.
STATIC_RUN = TESTERS=$(abspath $(PROGRAM_DIR))/static $(LAPACK_RUN)

test-long-static: $(LAPACK_RUNS:%=$(LAPACK_RESULTS)/%.patched)
	@echo '$(words $(LAPACK_RUNS)) runs of LAPACK'"'s static testers print the same patched"

$(foreach run,$(LAPACK_RUNS),$(eval \
	$(LAPACK_RESULTS)/$(run).patched: $(PROGRAM_DIR)/static/$(firstword $(subst -, ,$(run)))))

$(LAPACK_RESULTS)/%.patched: $(O)/libdiagtrace.so $(O)/diag-analyze
	$(Q)mkdir -p $(@D) && $(STATIC_RUN) >$(@:.patched=.static) && \
		DIAGTRACE_PATCH=1 $(STATIC_RUN) $(abspath $(O)) trace >$@ && diff $(@:.patched=.static) $@
