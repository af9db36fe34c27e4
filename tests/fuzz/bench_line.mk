$(FUZZ_DIR)/bench_line/fuzzer: $(patsubst %,$(FUZZ_DIR)/obj/analyzer/bench/%.o, \
	base/fill base/progression cli/job_words cli/line_file job/transform_line fft/line job/defaults)
bench_line_SEEDS = $(FUZZ_DIR)/records/diag-bench tests/fuzz/seeds/fft-lines
bench_line_FUZZ_FLAGS = -max_len=1024 -dict=tests/fuzz/log.dict
