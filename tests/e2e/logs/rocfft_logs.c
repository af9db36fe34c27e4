/* rocFFT's trace and bench layers. The strides and distances are those that rocFFT itself logs. */
#include "log_support.h"

#include <string.h>

#define TRACE sample_log("rocfft-trace")
#define NO_OFFSETS " --ioffset 0 0 --ooffset 0 0"
#define COMPLEX_LINE \
	"rocfft-bench --length 20 48 -b 7 -t 0 --precision single --itype 0 --otype 0 " \
	"--istride 48 1 --ostride 48 1 --idist 960 --odist 960" NO_OFFSETS
#define FORWARD_LINE \
	"rocfft-bench --length 4 6 10 -b 1 -t 2 --precision half --itype 2 --otype 3 " \
	"--istride 72 12 1 --ostride 36 6 1 --idist 288 --odist 144" NO_OFFSETS
#define INVERSE_LINE(n, placement, idist, odist) \
	"rocfft-bench --length " #n " -b 4" placement " -t 3 --precision double --itype 3 " \
	"--otype 2 --istride 1 --ostride 1 --idist " #idist " --odist " #odist NO_OFFSETS
#define SCRIPT(complex, forward, inverse) \
	COMPLEX_LINE "  # calls=" #complex "\n" FORWARD_LINE "  # calls=" #forward \
		     "\n" INVERSE_LINE(15, " -o", 8, 15) "  # calls=" #inverse "\n"

#define CREATE(lengths, description) \
	"rocfft_plan_create,plan,0x10,placement,notinplace,transform_type,complex_forward," \
	"precision,single,dimensions,2,lengths,[" lengths "],number_of_transforms,3," \
	"description," description "\n"
#define DESCRIBE(change) "rocfft_plan_description_" change "\n"
#define LAYOUT(type, offsets, in, out) \
	DESCRIBE("create,description,0x20") \
	DESCRIBE("set_data_layout,description,0x20,in_array_type," type \
		 ",out_array_type,complex_interleaved,in_offsets,[" offsets \
		 "],out_offsets,[],in_strides,[" in "],in_distance,800,out_strides,[" out \
		 "],out_distance,0")
#define EXECUTE "rocfft_execute,plan,0x10,in_buffer,0x1,out_buffer,0x2,info,0\n"
#define TOKEN(end) "rocfft-bench --token complex_forward_len_8_16_single_op_batch_3_" end
#define PACKED "istride_16_1_CI_ostride_16_1_CI_idist_128_odist_128_ioffset_0_0_ooffset_0_0"
#define FIELDS "ifield_brick_lower_0_0_0_upper_3_8_16_stride_128_16_1_dev_1"

static void assert_client_takes(const char *script)
{
	run_ok(COMMAND(.argv = LIST(require_command("python3", "python3"), "-B",
				    source_path("tests/clients/check_lines.py")),
		       .input = script));
}

/* Every release's client must take the script too, and it must read back as itself. */
static void assert_script(const char *log, const char *script)
{
	cr_assert_str_eq(bench_of(log).out, script);
	cr_assert_str_eq(bench_of(script).out, script);
	assert_client_takes(script);
}

Test(rocfft_logs, a_plan_has_its_executions_whichever_layers_are_on)
{
	assert_script(read_file(TRACE, NULL), SCRIPT(3, 2, 1));
	cr_assert_str_eq(bench_after("grep -v bench", TRACE).out, SCRIPT(3, 2, 1));
	cr_assert_str_eq(bench_after("grep bench", TRACE).out, SCRIPT(1, 1, 1));
	assert_contains(analyze("bench", TRACE).err, " 0 not understood");

	run_ok(COMMAND(.argv = LIST("sh", "-c", "grep bench $0 >b.log; grep -v bench $0 >t.log",
				    TRACE)));
	cr_assert_str_eq(analyze("bench", "b.log", "t.log").out, SCRIPT(3, 2, 1));
	cr_assert_str_eq(analyze("bench", "t.log", "b.log").out, SCRIPT(3, 2, 1));
}

Test(rocfft_logs, a_row_has_the_dimensions_and_the_batch)
{
	const cJSON *shapes = analyze_json("shapes", TRACE);
	cr_assert_eq(json_number(shapes, "shapes.0.calls"), 3);
	cr_assert_eq(json_number(shapes, "shapes.0.args.n.0"), 20);
	cr_assert_eq(json_number(shapes, "shapes.0.args.n.1"), 48);
	cr_assert_eq(json_number(shapes, "shapes.0.args.howmany"), 7);
	assert_contains(analyze("shapes", TRACE).out,
			"rocfft_execute n=15 howmany=4 transform=real_inverse precision=double "
			"placement=notinplace\n");
}

Test(rocfft_logs, ranks_have_plans_of_their_own_at_one_address)
{
	const char *script =
		bench_of("[0] " CREATE("16,8", "0") "[1] " CREATE(
				 "32,8", "0") "[0] " EXECUTE "[1] " EXECUTE "[1] " EXECUTE)
			.out;
	assert_contains(script, "--odist 256" NO_OFFSETS "  # calls=2\n");
	assert_contains(script, "--odist 128" NO_OFFSETS "  # calls=1\n");
}

Test(rocfft_logs, a_bench_line_that_was_parted_from_its_plan_is_no_execution)
{
	assert_contains(bench_of(CREATE("16,8", "0") "rocfft_setup,1.0\n" TOKEN(PACKED) "\n").out,
			"  # calls=0\n");
}

Test(rocfft_logs, a_plan_that_is_never_executed_has_its_line)
{
	cr_assert_str_eq(bench_after("head -n 2", TRACE).out, COMPLEX_LINE "  # calls=0\n");
	bench_of(CREATE("16,8", "0"));
	const cJSON *shapes = analyze_json("shapes", "given.log");
	cr_assert_eq(json_number(shapes, "shapes.0.calls"), 0);
	cr_assert_eq(json_number(shapes, "shapes.0.args.howmany"), 3);
}

Test(rocfft_logs, a_description_gives_the_layout_and_the_scale)
{
	assert_script(LAYOUT("complex_planar", "3,5", "2,40", "1,16")
			      DESCRIBE("set_scale_factor,description,0x20,scale,0.125")
				      CREATE("16,8", "0x20") TOKEN(PACKED "_scale\n") EXECUTE,
		      "rocfft-bench --length 8 16 -b 3 -o -t 0 --precision single --itype 1 "
		      "--otype 0 --istride 40 2 --ostride 16 1 --idist 800 --odist 128 "
		      "--ioffset 3 5 --ooffset 0 0 --scalefactor 0.125  # calls=1\n");
}

Test(rocfft_logs, dimensions_are_sorted_and_dropped_as_rocfft_does)
{
	assert_contains(
		bench_of(LAYOUT("complex_interleaved", "", "8,1", "8,1") CREATE("16,8", "0x20"))
			.out,
		"--length 16 8 -b 3 -o -t 0 --precision single --itype 0 --otype 0 "
		"--istride 8 1 --ostride 8 1 ");
	assert_contains(
		bench_of(LAYOUT("complex_interleaved", "", "8,1", "1,16") CREATE("16,8", "0x20"))
			.out,
		"--istride 1 8 --ostride 16 1 ");
	const char *traced = bench_of(CREATE("16,1,4", "0") EXECUTE).out;
	assert_contains(traced, "--length 4 16 -b");
	assert_script("rocfft-bench --length 4 4 16 -b 3 -o --istride 16 16 1 --ostride 16 16 1 "
		      "--idist 64 --odist 64\n",
		      traced);
}

Test(rocfft_logs, a_real_inverse_gets_its_real_length)
{
	assert_script(INVERSE_LINE(6, " -o", 6, 11) "\n" INVERSE_LINE(11, " -o", 6, 11) "\n",
		      INVERSE_LINE(11, " -o", 6, 11) "  # calls=2\n");
	assert_script(INVERSE_LINE(10, "", 6, 12) "\n",
		      INVERSE_LINE(10, "", 6, 12) "  # calls=1\n");
	assert_script(INVERSE_LINE(6, "", 6, 12) "\n",
		      INVERSE_LINE(10, "", 6, 12) "  # calls=1 unknown=n\n");
}

Test(rocfft_logs, what_flags_cannot_say_stays_a_token_or_is_unknown)
{
	assert_script(TOKEN(PACKED "_scale\n"), TOKEN(PACKED "_scale  # calls=1\n"));
	const char *spread = DESCRIBE("create,description,0x20")
		DESCRIBE("add_infield,description,0x20,field,0x30") CREATE("16,8", "0x20");
	assert_script(formatted("%s" TOKEN(FIELDS) "\n" EXECUTE EXECUTE, spread),
		      TOKEN(FIELDS "  # calls=2\n"));
	assert_contains(bench_of(formatted("%s" EXECUTE, spread)).out, " unknown=fields\n");
}

Test(rocfft_logs, a_log_that_begins_late_says_what_it_lacks)
{
	cr_assert_str_eq(bench_of(EXECUTE EXECUTE).out,
			 "# no equivalent: rocfft_execute  # calls=2\n");
	assert_contains(bench_of(CREATE("16,8", "0x20") EXECUTE).out, "# calls=1 unknown=layout\n");
	assert_lacks(bench_of(CREATE("16,8", "0x20") TOKEN(PACKED) "\n" EXECUTE).out, "unknown=");
}

Test(rocfft_logs, typed_lines_have_the_same_spelling)
{
	assert_script("/opt/rocm/bin/rocfft-bench --batchSize=7 --length 20 48\n",
		      COMPLEX_LINE "  # calls=1\n");
	assert_script("rocfft-rider --transformType 2 --length 4 6 10 --precision half -N 5\n",
		      FORWARD_LINE " -N 5  # calls=1\n");
	assert_script("$ ./rocfft-bench -b 7 --length 20 48\n" COMPLEX_LINE "\n",
		      COMPLEX_LINE "  # calls=1\n");
	assert_contains(bench_of("rocfft-bench -b 7 --length 20 48").out,
			COMPLEX_LINE "  # calls=1 may_be_cut=1\n");
}

Test(rocfft_logs, unknown_flags_and_functions_are_kept_as_text)
{
	const char *line = COMPLEX_LINE " --radix 4 2 --tag '$(touch x)'";
	cr_assert_str_eq(
		bench_of(formatted("%s\n%s\nrocfft_convolve,plan,0x1\n", line, line)).out,
		formatted("%s  # calls=2\n# no equivalent: rocfft_convolve  # calls=1\n", line));
	const char *const *endings = LIST("; touch x", " --token 'a;b'", " -t 9", " -b -1",
					  " --length 1 2 3 4", " --scalefactor '$x'", " --idist",
					  " --length 4611686018427387904 4 --istride 4 1");
	for (; *endings; endings++) {
		struct outcome outcome = bench_of(formatted(COMPLEX_LINE "%s\n", *endings));
		cr_expect_str_empty(outcome.out, "%s", *endings);
		assert_contains(outcome.err, "1 recognised but not understood");
	}
}

Test(rocfft_logs, a_cut_log_gives_no_other_line_unless_it_is_flagged)
{
	const char *text = read_file(TRACE, NULL);
	for (size_t shortest = strlen("rocfft_"); shortest < strlen(text);
	     shortest += PREFIXES_PER_RUN)
		for (char *line = strtok(bench_of_prefixes(text, shortest, strlen(text)), "\n");
		     line; line = strtok(NULL, "\n"))
			if (!strstr(line, "may_be_cut"))
				assert_contains(SCRIPT(3, 2, 1),
						formatted("%.*s#", (int)strcspn(line, "#"), line));
}
