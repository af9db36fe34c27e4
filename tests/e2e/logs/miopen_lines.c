/* MIOpenDriver's lines: one spelling for a call, which the drivers of ROCm 6 and 7 accept. */
#include "log_support.h"
#include "rocm/miopen_support.h"

#define PREFIX "MIOpen(HIP): "
#define LOGGED(tag, words) PREFIX "Command [LogCmd" tag "] " DRIVER words "\n"
#define NORM " -n 6 -c 12 -H 10 -W 14"
#define TRAINING " --forw 1 -b 0"
#define INFERENCE " --forw 2 -b 0"
#define BACKWARD " --forw 0 -b 1"
#define IN_6_2(rest) LOGGED("BNorm", "bnorm" NORM " -M 1" rest)
#define IN_6_4(rest) LOGGED("BNorm", "bnorm" NORM " -m 1" rest " --layout NCHW")
#define IN_7_2 IN_6_4
#define OURS(rest, comment) DRIVER "bnorm" NORM " -m 1" rest "  # calls=" comment "\n"
#define CONV \
	"conv -n 100 -c 64 -H 32 -W 32 -k 32 -y 3 -x 3 -p 0 -q 0 -u 1 -v 1 -l 1 -j 1 -m conv -g 1"

static struct outcome check_lines(const char *lines, const char *options)
{
	return run_ok(COMMAND(.argv = LIST("sh", "-c", formatted("\"$0\" -B \"$1\" %s", options),
					   require_command("python3", "python3"),
					   source_path("tests/clients/check_lines.py")),
			      .input = lines));
}

/* The script must read back as itself too. */
static void assert_script(const char *log, const char *script)
{
	cr_assert_str_eq(bench_of(log).out, script);
	cr_assert_str_eq(bench_of(script).out, script);
}

Test(miopen_lines, every_release_gives_the_same_batch_norms)
{
	const char *script = OURS(TRAINING " -s 1", "2") OURS(BACKWARD " -s 1", "1")
		OURS(INFERENCE " -r 1", "1");
	assert_script(IN_6_2(TRAINING " -r 1") IN_6_2(TRAINING " -r 1") IN_6_2(BACKWARD " -r 1")
			      IN_6_2(INFERENCE " -s 1"),
		      script);
	assert_script(IN_6_4(TRAINING " -r 1") IN_6_4(TRAINING " -r 1") IN_6_4(INFERENCE " -r 1")
			      IN_6_4(BACKWARD " -r 1"),
		      script);
	assert_script(IN_7_2(TRAINING " -s 1") IN_7_2(INFERENCE " -s 1") IN_7_2(BACKWARD " -s 1")
			      IN_7_2(TRAINING " -s 1"),
		      script);
	check_lines(script, "");
	const cJSON *calls = read_calls("given.log");
	cr_assert_eq(count_calls(calls, "*Training running_stats=0 saved_stats=1 .ended=null"), 1);
	cr_assert_eq(count_calls(calls, "*Backward running_stats=0 saved_stats=1 .ended=null"), 1);
	cr_assert_eq(count_calls(calls, "*Inference running_stats=1 saved_stats=0 .ended=null"), 1);
}

Test(miopen_lines, a_lone_letter_that_nothing_explains_is_flagged)
{
	assert_script(IN_6_4(TRAINING " -r 1"),
		      OURS(TRAINING " -r 1", "1 unknown=running_stats,saved_stats"));
	assert_script(IN_6_4(" -I 0" TRAINING " -r 1"), OURS(TRAINING " -r 1", "1"));
	assert_script(IN_7_2(TRAINING " -r 1 -s 1"), OURS(TRAINING " -s 1 -r 1", "1"));
	assert_script(DRIVER "bnorm" NORM " -m 1 -r 1\n", OURS(TRAINING " -r 1", "1"));
}

/* As ROCm 7.2 logs any training call: its list ends before the saved statistics. */
#define TRAINING_BLOCK \
	PREFIX "miopenStatus_t miopenBatchNormForwardTrainingActivation(...){\n" PREFIX \
	       "\tbn_mode = 1\n" PREFIX \
	       "\txDesc = {6, 12, 10, 14}, {1680, 140, 14, 1}, packed, \n" PREFIX \
	       "\tsavedMeanDesc = {1, 12, 1, 1}, {12, 1, 1, 1}, packed, \n" PREFIX \
	       "\tresultRunningMean = nullptr\n" PREFIX \
	       "\tresultRunningVariance = nullptr\n" PREFIX "}\n" PREFIX \
	       "miopenStatus_t miopenGetTensorDescriptorSize(...){\n" PREFIX "}\n"

Test(miopen_lines, a_block_and_its_command_complete_each_other)
{
	assert_script(TRAINING_BLOCK IN_7_2(TRAINING " -s 1"), OURS(TRAINING " -s 1", "1"));
	assert_script(TRAINING_BLOCK IN_6_4(TRAINING " -r 1"), OURS(TRAINING " -s 1", "1"));
	assert_script(TRAINING_BLOCK, OURS(TRAINING, "1 unknown=datatype,saved_stats,activ_mode"));
}

Test(miopen_lines, a_fused_activation_keeps_the_flags_that_the_driver_has)
{
	const char *script = OURS(TRAINING " -s 1 -r 1 -f 3 -x 0.5 -y 2", "1");
	assert_script(LOGGED("BNorm", "bnorm" NORM " -f 3 -x 0.5 -y 2 -z 0 -m 1" TRAINING
				      " -r 1 -s 1 --layout NCHW"),
		      script);
	check_lines(script, "--since 7");
}

Test(miopen_lines, a_type_keeps_the_word_of_its_release)
{
	const char *line = "bnormfp16fp32" NORM " -m 1" BACKWARD " -s 1 --layout NHWC";
	assert_driver_lines(bench_of(formatted(LOGGED("BNorm", "%s"), line)).out, LIST(line));
	cr_assert_eq(
		count_calls(read_calls("given.log"), "* param_datatype=miopenFloat .ended=null"),
		1);
}

Test(miopen_lines, trimmed_and_long_spellings_join_the_logged_one)
{
	assert_script(
		LOGGED("Convolution", CONV " -F 1 -t 1") DRIVER
		"conv -c 64 -F 1\n"
		"/opt/rocm/bin/MIOpenDriver conv --forw=1 --in_channels 64 --in_layout nchw\n",
		DRIVER CONV " -F 1 -t 1  # calls=3\n");
	assert_script(DRIVER "conv --in_channels 64 --spatial_dim 2 --conv_stride_d 0 --in_d 1 "
			     "--pad_mode default --trans_output_pad_h 0 --forw 1\n",
		      DRIVER CONV " -F 1 -t 1  # calls=1\n");
	assert_script(DRIVER "conv -V 0 -c 8 -c 64 --solution ConvDirectNaiveConvFwd\n",
		      DRIVER CONV " -F 0 -t 1 -S ConvDirectNaiveConvFwd -V 0  # calls=1\n");
	assert_script(DRIVER "conv -F 1 -c 64", DRIVER CONV " -F 1 -t 1  # calls=1 may_be_cut=1\n");
}

Test(miopen_lines, what_a_line_leaves_out_has_the_drivers_default)
{
	const char *script =
		bench_of(DRIVER "conv -t 0 -_ 3\n" DRIVER "bnorm -t 0\n" DRIVER
				"softmax -t 0\n" DRIVER "activ -t 0\n" DRIVER "pool -t 0\n" DRIVER
				"rnn -w 0\n" DRIVER "rnn_seq -w 0\n")
			.out;
	cr_assert_eq(count_occurrences(script, "\n"), 7);
	assert_contains(script, " --input 100x3x32x32,3072x1024x32x1 ");
	const char *without_choices = "s/ (--spatial_dim|--input|--forw|-F|-w) [^ ]+//g;"
				      "s/\\.0+//g; /rnn/s/ -b 0//";
	write_text("script", script);
	/* The help of these releases states no default for activ -m, and a wrong one for rnn -k. */
	check_lines(
		run_ok(COMMAND(.argv = LIST("sed", "-E", without_choices, "script"))).out,
		"--defaults --lacks 6.4.3:-k --lacks 7.2.4:-k --lacks 6.4.3:-m --lacks 7.2.4:-m");
}

Test(miopen_lines, the_drivers_echo_of_its_command_is_no_call)
{
	const char *echo = "MIOpenDriver conv -c 64 -F 1\n";
	assert_script(formatted("./bin/%s%s", echo, echo), DRIVER CONV " -F 1 -t 1  # calls=1\n");
	assert_script(echo, DRIVER CONV " -F 1 -t 1  # calls=1\n");
	assert_script(formatted("%s" LOGGED("FindConvolution", CONV " -F 1 -t 1")
					LOGGED("Convolution", CONV " -F 1 -t 1"),
				echo),
		      DRIVER CONV " -F 1 -t 1  # calls=1\n");
}

Test(miopen_lines, unknown_flags_and_values_are_kept_as_text)
{
	assert_script(LOGGED("Convolution", CONV " -F 1 -t 1 -Q 2 --tile '$(touch x)'")
			      LOGGED("Convolution", CONV " -Q 2 -F 1 --tile '$(touch x)' -t 1"),
		      DRIVER CONV " -F 1 -t 1 -Q 2 --tile '$(touch x)'  # calls=2\n");
	assert_contains(bench_of(DRIVER "conv -c 64 -m fold --in_layout NWC\n").out,
			DRIVER "conv -c 64 -m fold --in_layout NWC  # calls=1");
}

#define NAMED sample_log("miopen-named")
#define LSTM "rnn -n 6,6,5,2 -W 24 -H 40 -l 2 -b 1 -m lstm -p 0 -r 1 -q 0 -k 4 -c 0 -F 1 -w 1"
#define GRU "rnn_seq -n 3 -W 8 -H 16 -l 1 -b 1 -m gru -p 0 -r 0 -k 5 -K 5,4,2 -a 0 -I 3"

Test(miopen_lines, recurrent_networks_have_rows_and_lines_that_every_driver_accepts)
{
	const char *script = bench_after("grep -i rnn", NAMED).out;
	check_lines(script, "");
	cr_assert_eq(count_occurrences(script, "\n"), 5);
	assert_script(script, script);
	assert_contains(script, DRIVER LSTM "  # calls=2\n");
	assert_contains(script, DRIVER GRU " -F 3 -w 1  # calls=1\n");
	assert_contains(script, DRIVER GRU " -F 7 -w 1  # calls=1\n");
	assert_contains(script, " -k 9 -F 4 -w 1 -U 1 -P 0.250000 -L 4000000000 -M 0  # calls=1\n");

	const cJSON *calls = read_calls(NAMED);
	cr_assert_eq(count_calls(calls, "miopenRNNForwardTraining .ended=null"), 2);
	const char *const *patterns =
		LIST("miopenRNNForwardInference datatype=miopenHalf n=3 seq_len=9 steps=27",
		     "miopenRNNBackwardWeights mode=relu layers=2 input_size=8 hidden_size=16",
		     "miopenRNNBackwardSeqData steps=11", "miopenRNNBackwardWeightsSeqTensor");
	for (; *patterns; patterns++)
		cr_expect_eq(count_calls(calls, formatted("%s .ended=null", *patterns)), 1, "%s",
			     *patterns);

	/* 19 steps, 2 directions and 4 gates of 40; the layers' inputs are 24 and 80 long. */
	bench_of(DRIVER LSTM "  # calls=1 total=1us device=1us\n");
	cr_assert_float_eq(json_number(analyze_json("shapes", "given.log"), "shapes.0.gflops"),
			   2.0 * 19 * 2 * 4 * 40 * (24 + 40 + 80 + 40) / 1000, 1e-2);
}

Test(miopen_lines, an_unknown_operation_keeps_its_line_and_a_block_its_name)
{
	const char *script = bench_after("grep -iv rnn", NAMED).out;
	assert_driver_lines(script, LIST("waveletfp16 --input 2x30 -e -1e-05 -F 1",
					 "layernorm -n 2 -c 5 -W 30 -F 1 -m 0"));
	cr_assert_eq(count_calls(read_calls(NAMED), "*avelet* .ended=null"), 1);
	assert_contains(bench_after("grep -v Command", NAMED).out,
			"# no equivalent: miopenWaveletForward xDesc=2,30  # calls=1\n");
	assert_script(LOGGED("Kthvalue", "kthvalue -T {256,4} -F 1"),
		      DRIVER "kthvalue -T '{256,4}' -F 1  # calls=1\n");
	assert_script(PREFIX "miopenStatus_t miopenSetTensor(...){\n" PREFIX
			     "}\n" LOGGED("TensorOp", "tensorop -n 2 -o 0"),
		      DRIVER "tensorop -n 2 -o 0  # calls=1\n");
	cr_assert_str_empty(bench_of(DRIVER "'x;y' -n 1\n").out);
	assert_script(DRIVER "fold -n 1 > x;y\n", DRIVER "fold -n 1  # calls=1\n");
}

Test(miopen_lines, the_lines_of_the_samples_suit_the_drivers)
{
	check_lines(
		analyze("bench", sample_log("miopen-commands"), sample_log("miopen-blocks")).out,
		"--lacks 6.0.0:--layout --lacks 6.1.2:--layout --lacks 6.2.2:--layout");
}
