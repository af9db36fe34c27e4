/* MIOpen's logs. The fixtures' blocks have short prototypes, and lack some parameters. */
#include "log_support.h"
#include "rocm/miopen_support.h"

#define FIXTURE(name) sample_log("miopen-" name)
#define LOGGED "MIOpen(HIP): Command [LogCmdConvolution] " DRIVER
#define SMALL(n) \
	" -n " #n \
	" -c 3 -H 12 -W 12 -k 5 -y 3 -x 3 -p 0 -q 0 -u 1 -v 1 -l 1 -j 1 -m conv -g 1 -F 1 -t 1"
#define THREADS_SCRIPT \
	DRIVER "convfp16" SMALL(7) "  # calls=1\n" DRIVER "conv" SMALL(2) "  # calls=2\n"

#define PREFIX "MIOpen(HIP): "
#define SET_TENSOR(type) \
	PREFIX "miopenStatus_t miopenSet4dTensorDescriptor(...){\n" PREFIX "\tdataType = " #type \
	       "\n" PREFIX "\tn = 2\n" PREFIX "\tc = 3\n" PREFIX "\th = 4\n" PREFIX \
	       "\tw = 5\n" PREFIX "}\n"
#define ACTIVATION_START PREFIX "miopenStatus_t miopenActivationForward(...){\n"
#define ACTIVATION_MODE(name) PREFIX "\tactivDesc = miopenActivation" name ", 1, 1, 1, \n"
#define ACTIVATION_END PREFIX "\txDesc = {2, 3, 4, 5}, {60, 20, 5, 1}, packed, \n" PREFIX "}\n"
#define ACTIVATION(name) ACTIVATION_START ACTIVATION_MODE(name) ACTIVATION_END
#define ACTIVATION_FLAGS(mode) " -n 2 -c 3 -H 4 -W 5 -m " #mode " --forw 1 -A 1 -B 1 -G 1"

static size_t count_logged(const cJSON *calls, const char *pattern)
{
	return count_calls(calls, formatted("%s .ended=null", pattern));
}

Test(miopen_logs, commands_give_the_lines_of_the_trace)
{
	struct outcome outcome = analyze("bench", FIXTURE("commands"));
	assert_driver_lines(outcome.out, LIST(ALL_LINES));
	assert_lacks(outcome.out, "unknown=");
	assert_contains(outcome.err, "12 records used, 0 not understood");

	const cJSON *calls = read_calls(FIXTURE("commands"));
	const char *const *patterns = LIST(
		"miopenFindConvolutionForwardAlgorithm",
		"miopenConvolutionForward out_h=14 out_w=26",
		"miopenConvolutionBackwardDataImmediate out_d=6 fil_layout=miopenTensorNDHWC",
		"miopenConvolutionBackwardWeights k=10 out_h=null",
		"miopenBatchNormalizationForwardInference running_stats=1 saved_stats=0",
		"miopenBatchNormalizationBackward in_d=5",
		"miopenPoolingForward in_layout=miopenTensorNHWC stride_h=2 stride_w=4",
		"miopenPoolingBackward in_stride_d=42", "miopenActivationForward activalpha=0.01",
		"miopenSoftmaxBackward alpha=0.5 algorithm=MIOPEN_SOFTMAX_LOG");
	for (; *patterns; patterns++)
		cr_expect_eq(count_logged(calls, *patterns), 1, "%s", *patterns);
}

Test(miopen_logs, blocks_give_them_too_but_for_scalars_behind_pointers)
{
	struct outcome outcome = analyze("bench", FIXTURE("blocks"));
	assert_driver_lines(outcome.out,
			    LIST(LINES_BUT_SOFTMAX, SOFTMAX_FORWARD, SOFTMAX_BACKWARD));
	cr_assert_eq(count_occurrences(outcome.out, "unknown="), 2);
	cr_assert_eq(count_occurrences(outcome.out, "unknown=alpha,beta\n"), 2);
	assert_contains(outcome.err, " 0 not understood");
}

Test(miopen_logs, a_convolution_has_two_flops_for_each_product)
{
	bench_of(DRIVER GROUPED_LINE "  # calls=1 device=1us\n" DRIVER TRANSPOSED_LINE
				     "  # calls=1 device=1us\n");
	const cJSON *shapes = analyze_json("shapes", "given.log");
	cr_assert_float_eq(json_number(shapes, "shapes.0.gflops"),
			   2.0 * (8 * 32 * 14 * 26) * (4 * 3 * 5) / 1000, 1e-2);
	cr_assert_float_eq(json_number(shapes, "shapes.1.gflops"),
			   2.0 * (4 * 6 * 7 * 7) * (5 * 2 * 2) / 1000, 1e-2);
}

Test(miopen_logs, interleaved_calls_in_both_forms_count_once)
{
	static const char *const filters[] = {
		"cat",
		"grep -v Command",
		"grep Command",
		"grep -v 'Set4d'",
		"sed 's/^471\\(.\\) /[1,\\1]<stderr>:/'",
		"sed 's/(HIP)//'",
		"sed 's/^/node7 /; s/(HIP)\\([^:]*\\)/\\1 (2026-01-31 12:00:00.250)/'",
		"sed 's/^/worker | /; s/$/\\r/'",
		"sed 's/$/\\nloss = 0.25\\n}/'",
		"sort -s -k1,1 | cut -d' ' -f2-",
	};
	for (size_t i = 0; i < COUNT(filters); i++)
		cr_expect_str_eq(bench_after(filters[i], FIXTURE("threads")).out, THREADS_SCRIPT,
				 "after %s", filters[i]);
}

Test(miopen_logs, blocks_that_cannot_be_told_apart_give_no_line_of_their_own)
{
	cr_assert_str_eq(bench_after("cut -d' ' -f2-", FIXTURE("threads")).out, THREADS_SCRIPT);

	struct outcome outcome = bench_of(ACTIVATION_START ACTIVATION_MODE(
		"RELU") ACTIVATION_START ACTIVATION_MODE("TANH") ACTIVATION_END ACTIVATION_END);
	cr_assert_str_empty(outcome.out);
	assert_contains(outcome.err, "2 recognised but not understood (first at line 1)");
}

Test(miopen_logs, a_whole_block_is_read_after_a_cut_one)
{
	struct outcome outcome =
		bench_of(ACTIVATION_START ACTIVATION_MODE("RELU") ACTIVATION("TANH"));
	assert_driver_lines(outcome.out, LIST("activ" ACTIVATION_FLAGS(2)));
	assert_contains(outcome.err, "1 recognised but not understood (first at line 1)");
}

Test(miopen_logs, descriptors_that_do_not_fit_together_are_refused)
{
	struct outcome outcome = bench_after(
		"grep -v Command | sed 's/{7, 5, 10, 10}/{2, 5, 10, 10}/'", FIXTURE("threads"));
	cr_assert_str_eq(outcome.out, DRIVER "conv" SMALL(2) "  # calls=2\n");
	assert_contains(outcome.err, "2 recognised but not understood");
}

Test(miopen_logs, a_type_is_taken_from_like_lengths_only_while_there_is_no_doubt)
{
	const char *script = bench_of(SET_TENSOR(1) ACTIVATION("LOGISTIC") SET_TENSOR(0)
					      ACTIVATION("TANH") ACTIVATION("RELU"))
				     .out;
	assert_contains(script, "activ" ACTIVATION_FLAGS(1) "  # calls=1\n");
	assert_contains(script, "activfp16" ACTIVATION_FLAGS(2) "  # calls=1\n");
	assert_contains(script, "activ" ACTIVATION_FLAGS(3) "  # calls=1 unknown=datatype\n");
}

Test(miopen_logs, old_releases_keep_their_flags)
{
	struct outcome outcome = analyze("bench", FIXTURE("old"));
	assert_driver_lines(
		outcome.out,
		LIST("convfp16 -n 3 -c 8 -H 9 -W 10 -k 12 -y 3 -x 3 -p 1 -q 0 -u 1 -v 1 -l 1 -j 1 "
		     "-m conv -g 2 -F 1 -t 1",
		     "conv -n 2 -c 5 -H 8 -W 8 -k 7 -y 1 -x 1 -p 0 -q 0 -u 2 -v 2 -l 1 -j 1 "
		     "-m conv -g 1 -F 2 -t 1",
		     "conv -n 6 -c 5 -H 8 -W 8 -k 7 -y 1 -x 1 -p 0 -q 0 -u 2 -v 2 -l 1 -j 1 -t 1",
		     "bnorm -n 2 -c 7 -H 4 -W 4 -m 1 --forw 2 -b 0 -r 1",
		     "pool -d 3 -M 1 -n 2 -c 7 -D 6 -H 5 -W 4 -Z 2 -y 2 -x 2 -o 0 -p 0 -q 0 "
		     "-s 1 -v 1 -u 1 -m avg -F 2 -t 1"));
	assert_contains(outcome.out, "-F 2 -t 1  # calls=1 unknown=datatype\n");
	cr_assert_eq(count_occurrences(outcome.out, "unknown="), 1);

	const cJSON *calls = read_calls(FIXTURE("old"));
	cr_assert_eq(count_logged(calls, "miopenConvolutionBackwardData n=6"), 1);
	cr_assert_eq(count_logged(calls, "miopenBatchNormalizationForwardInference"), 1);
	cr_assert_eq(count_logged(calls, "miopenPoolingBackward in_d=6 in_stride_c=120"), 1);
}

#define LONG_FLAGS \
	"convint8 --batchsize 2 --in_channels 4 --in_h 6 --in_w 6 --out_channels 8 --fil_h 1 " \
	"--fil_w 1 --forw 4 -V 0"
#define SHORT_FLAGS \
	"convint8 -n 2 -c 4 -H 6 -W 6 -k 8 -y 1 -x 1 -p 0 -q 0 -u 1 -v 1 -l 1 -j 1 -m conv -g 1 " \
	"-F 4 -t 1 -V 0"
#define PLAIN_NORM "bnormfp16 -n 2 -c 7 -H 4 -W 4 -m 1 --forw 2 -b 0 -r 1"
#define RECENT_NORM "bnormfp16 -n 2 -c 7 -H 4 -W 4 -m 1 -I 0 --forw 2 -b 0 -r 1 --layout NCHW"

Test(miopen_logs, other_spellings_are_read)
{
	assert_driver_lines(bench_of("/opt/rocm/bin/MIOpenDriver  " LONG_FLAGS "\n" PREFIX
				     "Command [LogCmdConvolution] MIOpenDriver.exe conv" SMALL(
					     2) " -M 1\n" PREFIX
						"Command [LogCmdBNorm] " DRIVER RECENT_NORM "\n")
				    .out,
			    LIST(SHORT_FLAGS, "conv" SMALL(2) " -M 1", PLAIN_NORM));
	const cJSON *calls = read_calls("given.log");
	cr_assert_eq(count_logged(calls, "miopenConvolutionBackwardWeights k=8 stride_h=1"), 1);
	cr_assert_eq(count_logged(calls, "miopenBatch* running_stats=1 saved_stats=0"), 1);
}

Test(miopen_logs, a_batch_norm_keeps_its_command_past_the_call_that_miopen_makes_for_it)
{
	const char *log =
		PREFIX "miopenStatus_t miopenBatchNormalizationForwardInference(...){\n" PREFIX
		       "\tbn_mode = 1\n" PREFIX "\txDesc = 2, 7, 4, 4\n" PREFIX
		       "\tbnScaleBiasMeanVarDesc = 1, 7, 1, 1\n" PREFIX "}\n" PREFIX
		       "miopenStatus_t miopenGetTensorDescriptorSize(...){\n" PREFIX
		       "\ttensorDesc = 2, 7, 4, 4\n" PREFIX "}\n" PREFIX
		       "Command [LogCmdBNorm] " DRIVER RECENT_NORM "\n";
	cr_assert_str_eq(bench_of(log).out, DRIVER PLAIN_NORM "  # calls=1\n");
}

Test(miopen_logs, a_search_alone_gives_its_line_with_no_calls)
{
	const char *script = bench_after("head -n 2", FIXTURE("commands")).out;
	cr_assert_str_eq(script, DRIVER GROUPED_LINE "  # calls=0\n");
	cr_assert_str_eq(bench_of(script).out, script);
}

Test(miopen_logs, messages_comments_and_prompts_are_no_calls)
{
	struct outcome outcome =
		bench_of("MIOpen(HIP)   0.000: Info [Handle] stream: 0\n" PREFIX
			 "Warning [f] Check " DRIVER "--help\n"
			 "# " DRIVER "conv" SMALL(2) "  # calls=4\n"
						     "# " LOGGED "conv" SMALL(2) "\n");
	cr_assert_eq(outcome.status, 0);
	cr_assert_str_empty(outcome.out);
	assert_contains(outcome.err, "no calls; 0 records used, 0 not understood");
}

Test(miopen_logs, lets_no_shell_code_or_path_through)
{
	static const char *const endings[] = {
		"; touch x", " -S '$(touch x)'", " -S `x`",	 " -d /etc/x", " --in_data x",
		" -I ../x",  " -n '1 x'",	 " -m 'conv|x'", " -k",	       " -k 99999999999"};
	for (size_t i = 0; i < COUNT(endings); i++) {
		struct outcome outcome =
			bench_of(formatted(LOGGED "conv" SMALL(2) "%s\n", endings[i]));
		cr_expect_str_empty(outcome.out, "%s", endings[i]);
		assert_contains(outcome.err, "1 recognised but not understood");
	}
	assert_driver_lines(bench_of(LOGGED "conv" SMALL(2) " > x\n").out, LIST("conv" SMALL(2)));
	assert_driver_lines(bench_of("/tmp/$(x)/MIOpenDriver conv" SMALL(2) " '-$' 0 # `x`\n").out,
			    LIST("conv" SMALL(2)));
}

Test(miopen_logs, a_line_that_was_cut_before_it_was_pasted_is_refused)
{
	struct outcome outcome = bench_after("sed 's/ -[mg] .*//'", FIXTURE("commands"));
	cr_assert_str_empty(outcome.out);
	assert_contains(outcome.err, "12 recognised but not understood (first at line 2)");
}

#define FIXTURES LIST(FIXTURE("commands"), FIXTURE("blocks"), FIXTURE("threads"), FIXTURE("old"))

Test(miopen_logs, reads_its_own_lines_back)
{
	for (const char *const *fixture = FIXTURES; *fixture; fixture++) {
		const char *script = analyze("bench", *fixture).out;
		const char *again = bench_of(script).out;
		cr_assert_eq(strlen(again), strlen(script), "%s", again);
		for (char *line = strtok(formatted("%s", script), "\n"); line;
		     line = strtok(NULL, "\n"))
			assert_contains(again, formatted("%s\n", line));
	}
}

Test(miopen_logs, every_prefix_gives_only_commands_of_the_whole)
{
	for (const char *const *fixture = FIXTURES; *fixture; fixture++) {
		const char *whole = analyze("bench", *fixture).out;
		const char *text = read_file(*fixture, NULL);
		/* A shorter one is no log at all. */
		size_t shortest = strchr(strstr(text, "MIOpen("), ')') + 1 - text;
		size_t lines = 0;
		for (; shortest < strlen(text); shortest += PREFIXES_PER_RUN) {
			char *script = bench_of_prefixes(text, shortest, strlen(text));
			for (char *line = strtok(script, "\n"); line;
			     line = strtok(NULL, "\n"), lines++)
				if (!strstr(line, "may_be_cut"))
					assert_contains(
						whole,
						formatted("%.*s#", (int)strcspn(line, "#"), line));
		}
		cr_assert_gt(lines, 0);
	}
}
