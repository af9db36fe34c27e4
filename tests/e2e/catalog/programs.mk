# The tools again, from the same objects but with more in the catalog. The empty families are read
# first, so that every real family has a high number.
EXTENDED = $(PROGRAM_DIR)/extended-catalog
EXTENDED_DATA := $(AREA)/data
TEST_PROGRAMS += $(EXTENDED)/libdiagtrace.so $(EXTENDED)/diag-analyze

$(EXTENDED)/tables.c: $(CATALOG_TABLES) $(wildcard $(EXTENDED_DATA)/*)
	$(call say,GEN)
	$(Q)mkdir -p $(@D)/data && seq -f 'family empty%g' 200 >$(@D)/data/0.def && $(PYTHON) -B \
		scripts/catalog/compile/generate.py $(CATALOG_DATA) $(EXTENDED_DATA) $(@D)/data >$@

$(EXTENDED)/tables.o: $(EXTENDED)/tables.c $(O)/obj/catalog_tables.o
	$(call say,CC)
	$(Q)$(COMPILE) -fPIC -fvisibility=hidden -c -o $@ $<

$(EXTENDED)/libdiagtrace.so: $(PRELOAD_OBJECTS) $(EXTENDED)/tables.o $(O)/libcommon.a
	$(link_preload)

$(EXTENDED)/diag-analyze: $(CLI_OBJECTS) $(EXTENDED)/tables.o $(O)/libanalyzer.a $(O)/libcommon.a
	$(link_analyzer)

$(call standin,libtoy.so,toy)
$(call standin,libblas-toy.so,toy_blas)
$(call program,toy-calls,toy_calls,$(BESIDE),$(addprefix $(PROGRAM_DIR)/,libtoy.so libblas-toy.so))
$(call program,toy-solver,toy_solver,$(BESIDE) $(CHOSEN_LAPACK),$(PROGRAM_DIR)/libtoy.so)
