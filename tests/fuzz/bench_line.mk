$(FUZZ_DIR)/bench_line/fuzzer: $(FUZZ_DIR)/obj/analyzer/bench/cli/line_file.o \
	$(FUZZ_DIR)/obj/analyzer/bench/cli/job_words.o
bench_line_SEEDS = $(FUZZ_DIR)/records/diag-bench
bench_line_FUZZ_FLAGS = -max_len=1024 -dict=tests/fuzz/log.dict
