# test-wheel must be quick enough for CI, so it links the objects of this build against the old glibc.
# That works where the system's is older than 2.38. test-packaging compiles everything afresh.
.PHONY: test-wheel test-packaging

RELINKED = $(O)/relinked
packaging_tests = cd tests/packaging && WHEELS=$(abspath $(1))/dist TOOLS=$(TOOLS) \
	SYSTEM_LIBDIR=$(SYSTEM_LIBDIR) $(TOOLS_VENV)/bin/python -B -m unittest $(if $(V),--verbose) $(2)

test-wheel: all
	$(Q)$(RM) -r $(RELINKED) && mkdir -p $(RELINKED)/wheel/obj
	$(Q)cp -a $(O)/asm_offsets.h $(CATALOG_TABLES) $(RELINKED)/wheel
	$(Q)cp -a $(addprefix $(O)/obj/,preload analyzer catalog_tables.o) $(RELINKED)/wheel/obj
	+$(Q)$(MAKE) --no-print-directory --silent O=$(RELINKED) wheel
	$(Q)$(call packaging_tests,$(RELINKED),test_wheel test_source.MissingHeaders)

test-packaging: wheel
	$(Q)$(call packaging_tests,$(O),test_wheel test_source)
