# Each folder in tests/e2e/ holds the end-to-end tests of one area, and support/ what they share.
# An area's programs.mk builds its programs/ and standins/ into $(PROGRAM_DIR), and adds them to
# TEST_PROGRAMS. FILTER is a Criterion pattern, as in `make test FILTER='naming/*'`.
.PHONY: test test-quick test-unit test-e2e test-build

PROGRAM_DIR = $(O)/tests/programs
TEST_PROGRAMS =
# Patterns for the names of the programs that need more packages than `scripts/setup quick` installs.
FULL_TIER_PROGRAMS =
SYSTEM_LIBDIR ?= /usr/lib/$(shell $(CC) -print-multiarch)
CRITERION_LIBS = -lcriterion
CRITERION_FLAGS = $(if $(FILTER),--filter '$(FILTER)') $(if $(V),--verbose) $(TEST_FLAGS)

# $(call skip,REASON): a command for tests that lack a package. See tests/e2e/support/skip.h.
skip = echo 'skipped $(1)' >&2 $(if $(TEST_STRICT),&& echo 'TEST_STRICT forbids this skip' >&2 && false)

UNIT_OBJECTS = $(call objects,tests/unit/*.c tests/unit/*/*.c)
E2E_OBJECTS = $(call objects,tests/e2e/*/*.c)
TEST_CFLAGS := -Itests/e2e -DSOURCE_DIR='"$(CURDIR)"' -DBUILD_DIR='"$(abspath $(O))"' \
	-DSYSTEM_LIBDIR='"$(SYSTEM_LIBDIR)"'

$(UNIT_OBJECTS) $(E2E_OBJECTS): PROJECT_CFLAGS += $(TEST_CFLAGS)

include tests/subjects.mk $(wildcard tests/e2e/*/programs.mk) tests/long.mk tests/fuzz/fuzz.mk \
	tests/gpu/kit.mk

$(O)/tests/unit: $(UNIT_OBJECTS) $(O)/obj/tests/e2e/support/skip.o $(O)/libanalyzer.a $(O)/libcommon.a
	$(call say,LINK)
	$(Q)mkdir -p $(@D) && \
		$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(ANALYZER_LIBS) $(CRITERION_LIBS)

$(O)/tests/e2e: $(E2E_OBJECTS) $(O)/obj/tests/unit/trace_builder.o
	$(call say,LINK)
	$(Q)mkdir -p $(@D) && \
		$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcjson -lm $(CRITERION_LIBS)

test-build: all $(O)/tests/unit $(O)/tests/e2e $(TEST_PROGRAMS)

run_suites = status=0; for suite in unit e2e; do \
		$(1) $(O)/tests/$$suite $(CRITERION_FLAGS) || status=1; \
	done; exit $$status

test: test-build
	$(Q)$(call run_suites,)
	$(Q)$(if $(FILTER),,$(MAKE) --no-print-directory test-fuzz)

NOT_QUICK = $(filter $(addprefix $(PROGRAM_DIR)/,$(FULL_TIER_PROGRAMS)),$(TEST_PROGRAMS))

test-quick: all $(O)/tests/unit $(O)/tests/e2e $(filter-out $(NOT_QUICK),$(TEST_PROGRAMS))
	$(Q)$(call run_suites,TEST_QUICK=1 TEST_UNBUILT='$(NOT_QUICK:$(PROGRAM_DIR)/%=%)')

test-unit: $(O)/tests/unit
	$(Q)$< $(CRITERION_FLAGS)

test-e2e: $(O)/tests/e2e all $(TEST_PROGRAMS)
	$(Q)$< $(CRITERION_FLAGS)

-include $(patsubst %.o,%.d,$(UNIT_OBJECTS) $(E2E_OBJECTS))
