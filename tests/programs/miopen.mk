# MIOpen's stand-in, and its caller.

SUBJECT_HEADERS += tests/standins/miopen/api.h

$(call standin,libMIOpen-standin.so,miopen/miopen)
$(call program,miopen-calls,miopen_calls,$(BESIDE),$(PROGRAM_DIR)/libMIOpen-standin.so)
