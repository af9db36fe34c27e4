/* Traces that are gzipped or piped, and so are read from a copy. */
#include "support/analyzer.h"

static void shell(const char *script)
{
	struct outcome outcome = run_script(script);

	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
}

Test(packed_traces, are_not_written_over)
{
	save_sample();
	shell("gzip -k trace.bin && cp trace.bin plain && cp trace.bin.gz packed");
	assert_refused(run_script("\"$0\" profile packed -o packed"), "packed is an input");
	assert_refused(run_script("\"$0\" reduce packed -o packed"), "packed is an input");
	assert_refused(run_script("\"$0\" profile - -o plain <plain"), "plain is an input");
	shell("cmp trace.bin plain && cmp trace.bin.gz packed");
}

Test(packed_traces, are_found_in_a_directory_and_beside_each_other)
{
	make_folder("run");
	for (unsigned pid = 1; pid <= 40; pid++)
		save_process(formatted("run/trace.%u.bin", pid), pid, "run");
	shell("gzip run/trace.??.bin");

	struct outcome outcome = run_script("ulimit -Sn 20 && \"$0\" calls --format json run");

	cr_assert_str_empty(outcome.err);
	cr_assert_eq(count_calls(parse_json_lines(outcome.out), "ddot"), 40);
	assert_contains(analyze("profile", "run/trace.10.bin.gz").err, "39 more traces");
}

Test(packed_traces, keep_their_saved_operands_beside_them)
{
	struct builder *trace = new_trace(1);

	define_text(trace, 1, "saved.npz");
	start_thread(trace, 1);
	enter(trace, 1, DGESV, INTEGERS(4, 1));
	put_numbers(trace, TRACE_OPERAND_FILE, NUMBERS(1, 0));
	leave_with_info(trace, 2, 3);
	make_folder("run");
	save_trace(trace, "run/trace.bin", 10);
	shell("gzip run/trace.bin");
	assert_contains(analyze("check", "run/trace.bin.gz").out, "/run/saved.npz");
}

Test(packed_traces, are_copied_under_tmpdir_and_leave_nothing_there)
{
	save_sample();
	make_folder("spool");
	shell("cat trace.bin | TMPDIR=\"$PWD/spool\" \"$0\" profile -");
	cr_assert_str_empty(list_folder("spool"));
	shell("cat trace.bin | TMPDIR=\"$PWD/absent\" \"$0\" profile -");
	assert_refused(run_script("trap '' XFSZ; ulimit -f 1; cat trace.bin | "
				  "TMPDIR=\"$PWD/spool\" \"$0\" profile -"),
		       "/spool: File too large");
}

Test(packed_traces, may_not_grow_without_bound_from_a_pipe)
{
	save_sample();
	shell("head -c 1000000 /dev/zero | gzip >part");
	assert_refused(run_script("(gzip <trace.bin; cat $(yes part | head -n 100)) | \"$0\" -"),
		       "standard input: gzip data that grows over 200 times");
}

Test(packed_traces, may_be_several_members_and_padding_but_other_text_is_reported)
{
	save_sample();
	shell("(head -c 5000 trace.bin | gzip; tail -c +5001 trace.bin | gzip) >packed;"
	      "(cat packed; head -c 100000 /dev/zero) >padded; (cat packed; echo text) >mixed");

	const char *calls = output_of("calls", "trace.bin");
	struct outcome mixed = analyze("calls", "mixed");

	cr_assert_str_eq(output_of("calls", "padded"), calls);
	for (const char *const *tail = LIST("\\n", "\\r\\n \\0\\n", "\\377\\377\\032"); *tail;
	     tail++) {
		shell(formatted("(cat packed; printf '%s') >padded", *tail));
		cr_assert_str_eq(output_of("calls", "padded"), calls);
	}
	cr_assert_str_eq(mixed.out, calls);
	assert_contains(mixed.err, "mixed: the gzip data is damaged");
}
