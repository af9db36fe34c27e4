# log reads every format, mixed; log_NAME reads only NAME_log_format.
LOG_FUZZ_TARGETS := $(shell sed -n 's/^extern .* \(.*\)_log_format;/log_\1/p' \
	analyzer/input/log/formats.c)
ALL_FUZZ_TARGETS += $(LOG_FUZZ_TARGETS)

$(LOG_FUZZ_TARGETS:%=$(FUZZ_DIR)/obj/tests/fuzz/%.o): $(FUZZ_DIR)/obj/tests/fuzz/log_%.o: \
		tests/fuzz/log.c tests/fuzz/fuzz.mk
	$(call say,CC)
	$(Q)mkdir -p $(@D) && $(FUZZ_COMPILE) -DONLY_FORMAT=$*_log_format -c -o $@ $<

# Short inputs run faster, so each fixture is a seed both whole and record by record.
$(FUZZ_DIR)/records/%: tests/fixtures/logs/%.log
	$(Q)$(RM) -r $@ && mkdir -p $@ && cp $< $@ && \
		awk 'NR == 1 || !/^(i!| |\t|MIOpen.*:\t|MIOpen.*: })/ { close(to); to = "$@/" NR } \
			{ print >to }' $<

log_records = $(patsubst tests/fixtures/logs/%.log,$(FUZZ_DIR)/records/%, \
	$(wildcard $(1:%=tests/fixtures/logs/%.log)))

log_SEEDS = $(wildcard tests/fixtures/logs/*.log)
log_mkl_SEEDS = $(call log_records,mkl* pasted)
log_onednn_SEEDS = $(call log_records,onednn*)
log_cublas_SEEDS = $(call log_records,cublas)
log_cusolver_SEEDS = $(call log_records,cusolver)
log_miopen_SEEDS = $(call log_records,miopen-* pasted)
log_rocblas_SEEDS = $(call log_records,rocblas-* pasted)
log_rocsolver_SEEDS = $(call log_records,rocsolver* pasted)
log_rocfft_SEEDS = $(call log_records,rocfft-* pasted)
log_hipblaslt_SEEDS = $(call log_records,hipblaslt pasted)
log_blaslt_trace_SEEDS = $(call log_records,cublaslt hipblaslt)
log_own_bench_SEEDS = $(call log_records,diag-bench)

$(foreach name,log $(LOG_FUZZ_TARGETS), \
	$(eval $(name)_FUZZ_FLAGS = -max_len=4096 -dict=tests/fuzz/log.dict))
