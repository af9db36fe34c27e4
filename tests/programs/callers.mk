CALLERS_FLAGS_callers = -g
CALLERS_FLAGS_callers-fixed = -g -no-pie
CALLERS_FLAGS_callers-stripped = -s
CALLERS_FLAGS_callers-anonymous = -g -Wl,--build-id=none
CALLERS = $(addprefix $(PROGRAM_DIR)/callers,-fixed -stripped -anonymous) $(PROGRAM_DIR)/callers

$(CALLERS): tests/programs/callers.c $(SUBJECT_HEADERS)
	$(call say,CC)
	$(Q)mkdir -p $(@D) && \
		$(CC) $(WARNINGS) -O1 -Wl,--build-id $(CALLERS_FLAGS_$(@F)) -o $@ $< -lblas

TEST_PROGRAMS += $(CALLERS)
