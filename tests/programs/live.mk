# One program that uses diagtrace.h, built in each way that a user might.
controlled = $(call subject,$(1),tests/programs/controlled.c $(PROGRAM_DIR)/libinside-dgemv.so, \
	$(2) -Iinclude $(BESIDE) $(REFERENCE_LAPACK) -lm,$(3)) \
	$(eval $(PROGRAM_DIR)/$(1): include/diagtrace.h)

$(call controlled,controlled,-fPIE -pie)
$(call controlled,controlled-no-pie,-fno-pie -no-pie)
$(call controlled,controlled-cxx,-fno-pie -no-pie,$(CXX) -Wno-deprecated)

# The loader prefers its functions to libc's, and it counts their calls.
$(call program,heap-watch,heap_watch,$(REFERENCE_BLAS) -Iinclude -rdynamic)
