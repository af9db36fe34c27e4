# hipBLASLt's stand-in, and its caller.

SUBJECT_HEADERS += tests/standins/hipblaslt/api.h

$(call standin,libhipblaslt-standin.so,hipblaslt/hipblaslt)
$(call program,hipblaslt-calls,hipblaslt_calls,$(BESIDE),$(PROGRAM_DIR)/libhipblaslt-standin.so)
