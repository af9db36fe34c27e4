/* Finding traces, and what becomes of those that are wrong, spoiled or from another release. */
#include <string.h>

#include "support/analyzer.h"

Test(analyzer_inputs, a_trace_can_come_from_a_pipe_or_a_redirection)
{
	save_sample();

	const char *expected = output_of("calls");

	cr_assert_str_eq(run_script("cat trace.bin | \"$0\" calls -").out, expected);
	cr_assert_str_eq(run_script("\"$0\" calls - <trace.bin").out, expected);
	assert_contains(expected, "dgesv");
	assert_refused(run_script("yes | head -c 3000000 | \"$0\" -"),
		       "standard input: not a diagtrace trace");
}

Test(analyzer_inputs, a_directory_stands_for_its_newest_run)
{
	make_folder("out");
	save_process("out/z.bin", 10, "earlier");
	save_process("out/no-extension", 20, "later");
	save_process("out/a.bin", 21, "later");
	write_text("out/notes.bin", "text");

	struct outcome outcome = analyze("calls", "--format", "json", "out");

	assert_calls(parse_json_lines(outcome.out), "ddot n=20 .start_ns=10",
		     "ddot n=21 .start_ns=1000000010");
	cr_assert_str_eq(outcome.err, "diag-analyze: out: reading the newest run (2 traces), and "
				      "leaving out 1 from earlier runs\n");
}

Test(analyzer_inputs, the_ranks_of_a_job_are_one_run)
{
	for (int rank = 0; rank < 2; rank++) {
		struct builder *trace = new_trace(30 + rank);

		trace->header.run[0] = (char)('a' + rank);
		trace->header.job = 77;
		trace->header.rank = rank;
		start_thread(trace, 1);
		leaf(trace, 1, 2, DDOT, INTEGERS(rank));
		save_trace(trace, formatted("trace.r%d.bin", rank), 3);
	}
	assert_calls(read_calls("."), "ddot n=0", "ddot n=1");
	assert_contains(output_of("profile", "--by", "process", "."), "process 31 (rank 1)");
	assert_refused(analyze("trace.bin"), "to read them all: diag-analyze .\n");
}

Test(analyzer_inputs, no_process_counts_twice_and_the_longer_copy_is_read)
{
	size_t size;

	save_sample();

	const char *bytes = read_file("trace.bin", &size);

	write_file("copy.bin", bytes, size - TRACE_BLOCK_SIZE);

	struct outcome outcome = analyze("profile", "copy.bin", ".", "trace.bin");

	assert_contains(outcome.out, "7 traced calls");
	assert_contains(outcome.err, "counting it once");
	assert_lacks(outcome.err, "cut short");
}

Test(analyzer_inputs, one_trace_points_to_the_rest_of_its_run)
{
	make_folder("my runs");
	save_process("my runs/a.bin", 10, "first");
	save_process("my runs/b.bin", 11, "first");

	struct outcome outcome = analyze("calls", "--format", "json", "my runs/a.bin");

	assert_calls(parse_json_lines(outcome.out), "ddot n=10");
	assert_contains(outcome.err, "1 more trace of the same run lies beside it; to read them "
				     "all: diag-analyze 'my runs'\n");

	save_process("my runs/c.bin", 12, "second");
	assert_contains(analyze("my runs/a.bin").err,
			": diag-analyze 'my runs/a.bin' 'my runs/b.bin'\n");
	output_of("my runs/c.bin");
	output_of("my runs/a.bin", "my runs/b.bin");
}

Test(analyzer_inputs, a_missing_trace_is_explained)
{
	struct outcome outcome = run_script("\"$0\"");

	assert_refused(outcome, "trace.bin: No such file");
	assert_contains(outcome.err, "no visible BLAS, LAPACK or CUDA call writes no trace");
	assert_contains(outcome.err, "DIAGTRACE_LOG_LEVEL=info");
	assert_refused(analyze("."), "no trace in this directory");
	save_sample();
	assert_refused(analyze("trace.bin", "other.bin"), "other.bin: No such file");
}

Test(analyzer_inputs, a_wrong_file_is_named_for_what_it_is)
{
	write_text("empty", "");
	write_text("text", "hello\n");
	write_file("packed", "\037\213\010", 3);
	write_file("converted", "\211DIAG\n\032\1\0\0\0", 11);
	assert_refused(analyze("empty"), "empty: the file is empty");
	assert_refused(analyze("text"), "text: not a diagtrace trace");
	assert_refused(analyze("packed"), "gzip");
	assert_refused(analyze("converted"), "text mode");
	assert_refused(analyze(program_path("workload")), "this is a program");
}

Test(analyzer_inputs, a_newer_format_and_a_bad_header_are_refused)
{
	struct builder *newer = new_trace(1);
	struct builder *damaged = new_trace(1);

	newer->header.version = 99;
	save_trace(newer, "newer.bin", 1);
	assert_refused(analyze("newer.bin"), "format 99 (diagtrace builder) is newer");
	damaged->header.header_size = 100;
	save_trace(damaged, "damaged.bin", 1);
	assert_refused(analyze("damaged.bin"), "header is damaged");
	save_sample();
	write_file("cut.bin", read_file("trace.bin", NULL), 100);
	assert_refused(analyze("cut.bin"), "inside its header");
}

/* Gives the offset of the second of three chunks. */
static size_t save_three_chunks(void)
{
	struct builder *trace = new_trace(1);

	start_thread(trace, 1);
	enter(trace, 10, DGESV, INTEGERS(1, 1));
	leaf(trace, 20, 30, DDOT, INTEGERS(1));

	size_t middle = next_chunk(trace, 0);

	leaf(trace, 40, 50, DDOT, INTEGERS(2));
	next_chunk(trace, 0);
	leaf(trace, 60, 70, DDOT, INTEGERS(3));
	leave(trace, 80);
	save_trace(trace, "trace.bin", 100);
	return middle;
}

static cJSON *calls_with_warning(const char *warning)
{
	struct outcome outcome = analyze("calls", "--format", "json");

	cr_assert_eq(outcome.status, 0);
	cr_assert_eq(count_occurrences(outcome.err, "\n"), 1, "%s", outcome.err);
	assert_contains(outcome.err, warning);
	return parse_json_lines(outcome.out);
}

Test(analyzer_inputs, a_cut_off_trace_is_read_as_far_as_it_goes)
{
	size_t size = save_three_chunks() + 1000;

	write_file("trace.bin", read_file("trace.bin", NULL), size);
	assert_calls(calls_with_warning(formatted("cut short at byte %zu", size)),
		     "dgesv .ended=unknown .duration_ns=null", "  ddot n=1", "  ddot n=2");
	assert_lacks(analyze("report").out, "unfinished-call");
	assert_lacks(analyze("profile").out, "no return");
}

Test(analyzer_inputs, a_damaged_chunk_costs_only_its_own_calls)
{
	size_t middle = save_three_chunks();
	size_t size;
	char *bytes = read_file("trace.bin", &size);

	bytes[middle + sizeof(struct trace_chunk) + 20] ^= 1;
	write_file("trace.bin", bytes, size);
	for (int round = 0; round < 2; round++) {
		assert_calls(calls_with_warning(formatted("in the chunk at byte %zu", middle)),
			     "dgesv .duration_ns=70", "  ddot n=1", "  ddot n=3");
		memset(bytes + middle, 0, TRACE_BLOCK_SIZE);
		write_file("trace.bin", bytes, size);
	}
}

Test(analyzer_inputs, calls_whose_definitions_are_lost_count_but_have_no_bench_line)
{
	size_t size;

	save_sample();

	char *bytes = read_file("trace.bin", &size);

	bytes[TRACE_BLOCK_SIZE + 100] ^= 1;
	write_file("trace.bin", bytes, size);
	assert_contains(analyze("profile").out, "7 traced calls took 5.00us");
	assert_contains(analyze("profile").out, "(unknown function 1)");
	assert_contains(analyze("profile").err, "damaged");
	assert_lacks(analyze("bench").out, "diag-bench");
}

Test(analyzer_inputs, what_a_later_release_adds_is_skipped)
{
	struct builder *trace = new_trace(1);

	put_record(trace, 200, "a new kind of definition");
	define_function(trace, FIRST_FREE_FUNCTION, "novel", SAMPLE_LIBRARY,
			FIELDS({"odd", 999}, {"n", FIELD_SIGNED}));
	start_thread(trace, 1);
	enter(trace, 10, DGESV, INTEGERS(1, 1));
	put_record(trace, TRACE_FIRST_EXTENSION, "\1\2\3");
	leaf(trace, 20, 30, FIRST_FREE_FUNCTION, INTEGERS(4, 5));
	put_foreign_chunk(trace, 77);
	leaf(trace, 40, 50, DDOT, INTEGERS(2));
	next_chunk(trace, TRACE_FIRST_SHORT_ENTER - 1);
	leave(trace, 60);
	save_trace(trace, "trace.bin", 100);
	assert_calls(parse_json_lines(output_of("calls", "--format", "json")),
		     "dgesv .duration_ns=50", "  novel odd=null n=5", "  ddot n=2");
}

/* Format 1 recorded `workload solve=2 thread-dot=3 die-inside` on reference LAPACK 3.11. The calls
 * are those in the sources of dgesv, dgetrf, dgetrf2 and dgetrs, less those of dgetrf2 to itself,
 * which the compiler binds directly. Later releases must read this very file, so never remake it.
 */
Test(analyzer_inputs, format_1_opens_whole)
{
	const char *fixture = source_path("tests/fixtures/v1/killed.bin");
	const cJSON *calls = parse_json_lines(output_of("calls", "--format", "json", fixture));

	assert_calls(calls, "dgesv n=2 nrhs=1 lda=2 ldb=2 info=0 .symbol=dgesv_",
		     "  dgetrf m=2 n=2 @liblapack.so", "    dgetrf2 m=2 n=2",
		     "      idamax n=2 .result=1 @libblas.so",
		     "      dscal n=1 da=0.3333333333333333", "      dlaswp",
		     "      dtrsm side=L uplo=L diag=U alpha=1",
		     "      dgemm m=1 n=1 k=1 alpha=-1 beta=1", "      dlaswp", "  dgetrs trans=N",
		     "    dlaswp", "    dtrsm uplo=L diag=U", "    dtrsm uplo=U diag=N",
		     "ddot n=3 .result=0",
		     "dgemv m=-1 .ended=unfinished .site.object=/tmp/example/workload");
	cr_assert_neq(json_number(calls, "13.tid"), json_number(calls, "13.pid"));
	cr_assert_eq(json_number(calls, "14.tid"), json_number(calls, "14.pid"));
	assert_json(analyze_json("sysinfo", fixture),
		    "{'run':{'command':'./workload solve=2 thread-dot=3 die-inside'},"
		    "'threading':{'OMP_NUM_THREADS':'1'}}");
}
