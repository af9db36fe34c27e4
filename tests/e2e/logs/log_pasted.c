/* Commands and trace lines as people type, trim and paste them. */
#include "log_support.h"

#define START "rocblas-bench -f gemm -r f64_r --transposeA N --transposeB T -m 72 -n 56"
#define REST "-k 40 --alpha 1 --lda 72 --ldb 56 --beta 0 --ldc 80"
#define GEMM START " " REST
#define TRACED "rocblas_dgemm,N,T,72,56,40,1,"

static void expect_script(const char *log, const char *script)
{
	struct outcome outcome = bench_of(log);
	cr_expect_str_eq(outcome.out, script, "%s\ngives\n%s", log, outcome.out);
	assert_contains(outcome.err, " 0 not understood");
}

Test(log_pasted, a_command_is_found_in_what_surrounds_it)
{
	for (const char *const *log =
		     LIST("`" GEMM "`\n", "I ran ``" GEMM "`` twice.\n", "\"./" GEMM "\"",
			  "sh -c '" GEMM "'\n", "It's `ROCBLAS_LAYER=0 " GEMM "`, isn't it?\n",
			  "me@box:~$ " GEMM "\n", "root@box:/# A=\"b c\" " GEMM " 2>&1 | tee log\n",
			  "+ " GEMM " > log\n", "| " GEMM " | 12 TFLOP/s |\n", "> > " GEMM "\n",
			  START " \\\n    " REST "\n", START " \\\r\n> " REST "\r\n",
			  START " \\\r    " REST "\r", START " `\r\n " REST "\r\n",
			  START " ^\r\n" REST "\r\n", "> " START "\n> " REST "\n",
			  START " -k \\\n 40 --lda 72 --ldb 56 --ldc 80\n",
			  "rocblas-bench --function=gemm --precision d --transposeB=T --sizem 72 "
			  "--sizen=56 "
			  "--sizek 40 --ldc 80 --ldb 56 --lda 1 --lda 72\n");
	     *log; log++)
		expect_script(*log, "./" GEMM "  # calls=1\n");
}

Test(log_pasted, a_request_for_help_is_no_call)
{
	for (const char *const *command = LIST("rocblas-bench -f gemm", "rocsolver-bench -f getrf",
					       "hipblaslt-bench -m 9", "rocfft-bench",
					       "rocfft-bench --length 9", "MIOpenDriver bnorm");
	     *command; command++) {
		expect_script(formatted("$ %s --help\n", *command), "");
		expect_script(formatted("%s -h\n", *command), "");
	}
	expect_script(GEMM " --helper -hx\n", "./" GEMM " --helper -hx  # calls=1\n");
}

Test(log_pasted, a_clients_name_may_end_in_exe)
{
	for (const char *const *command =
		     LIST("rocblas-bench%s -f gemm -m 9", "rocsolver-bench%s -f getrf -m 9",
			  "hipblaslt-bench%s -m 9", "rocfft-bench%s --length 9",
			  "MIOpenDriver%s conv -n 9 -c 3 -H 8 -W 8 -k 4 -F 1");
	     *command; command++) {
		const char *suffix = strstr(*command, "%s");
		int name = (int)(suffix - *command);
		struct outcome usual = bench_of(formatted("%.*s%s\n", name, *command, suffix + 2));
		assert_contains(usual.out, " 9 ");
		expect_script(
			formatted("Run `.\\bin\\%.*s.exe%s`.\r\n", name, *command, suffix + 2),
			usual.out);
	}
}

Test(log_pasted, a_command_that_a_terminal_wrapped_is_joined)
{
	const char *command =
		"hipblaslt-bench -m 7200 -n 5600 -k 4000 --lda 4000 --ldb 4000 --ldc 7200 "
		"--ldd 7200 --alpha -2 --beta 0 --transA T --transB N --any_stride --flush "
		"--a_type bf16_r --b_type bf16_r --c_type f32_r --d_type f32_r --compute_type "
		"f32_r "
		"--iters 1000";
	int length = (int)strlen(command);
	for (int width = 72; width < length / 2 + 20; width++) {
		const char *log = "";
		for (int at = 0; at < length; at += width)
			log = formatted("%s%.*s%s", log, width, command + at,
					width % 2 ? "\n" : "\r\n");
		expect_script(formatted("%shipBLASLt version: 1\n", log),
			      formatted("%s  # calls=1\n", command));
	}
	expect_script(START "\n" REST "\n", "./" GEMM "  # calls=1\n");
	expect_script(START " -k\n40 --lda 72 --ldb 56 --ldc 80\n", "./" GEMM "  # calls=1\n");
}

Test(log_pasted, a_command_may_be_broken_before_any_flag)
{
	expect_script("rocblas-bench -f gemm -r f64_r\n  --transposeB T -m 72\n  -n 56 -k 40 \n"
		      "--lda 72 --ldb 56 --ldc 80\n",
		      "./" GEMM "  # calls=1\n");
	expect_script("hipblaslt-bench -m 9\n-m 8\n", "hipblaslt-bench -m 9  # calls=1\n");
	expect_script("hipblaslt-bench -m 9\n12 -n 8\n", "hipblaslt-bench -m 9  # calls=1\n");
}

Test(log_pasted, a_command_may_be_printed_as_a_list)
{
	const char *script = "hipblaslt-bench -m 72 --transA T  # calls=1\n";
	expect_script("CalledProcessError: Command '['/opt/rocm/bin/hipblaslt-bench', '-m', '72', "
		      "'--transA', 'T']' died with <Signals.SIGABRT: 6>.\n",
		      script);
	expect_script("{\"argv\": [\"hipblaslt-bench.exe\", \"-m\", \"72\", \"--transA\", \"T\"]}",
		      script);
}

Test(log_pasted, output_after_a_long_command_stays_apart)
{
	for (const char *const *after = LIST("12", "Done", "try again with -v",
					     "--Solution index: 4", "-----", "- 5", "-f gemv -m 3");
	     *after; after++)
		expect_script(formatted(GEMM "\n%s\n", *after), "./" GEMM "  # calls=1\n");
	const char *own = "diag-bench dgemm --transa N --transb T --m 72 --n 56 --k 40 --alpha 1 "
			  "--lda 72 --ldb 56 --beta 0 --ldc 80";
	assert_contains(bench_of(formatted("%s\nddot --incx 1\n", own)).out,
			" --ldc 80  # calls=1");
	expect_script(GEMM "\n" GEMM "\n  " GEMM "\n", "./" GEMM "  # calls=3\n");
}

Test(log_pasted, other_lines_do_not_join_a_command)
{
	expect_script("> " GEMM "\n> " GEMM "\n--color is on\n", "./" GEMM "  # calls=2\n");
	assert_contains(bench_of(START " \\\n" REST "\n" START " -k x\n").err, "(first at line 3)");
}

Test(log_pasted, a_typed_command_is_one_of_the_calls_that_it_logs)
{
	expect_script("$ " GEMM "\n./" GEMM "\n./" GEMM "\n", "./" GEMM "  # calls=2\n");
}

Test(log_pasted, flags_that_are_left_out_have_the_clients_defaults)
{
	expect_script(
		"rocblas-bench -f gemm_ex -r bf16_r -m 64 --compute_type s\n",
		"./rocblas-bench -f gemm_ex --transposeA N --transposeB N -m 64 -n 128 -k 128 "
		"--alpha 1 --a_type bf16_r --lda 128 --b_type bf16_r --ldb 128 --beta 0 "
		"--c_type bf16_r --ldc 128 --d_type bf16_r --ldd 128 --compute_type f32_r "
		"--algo 0 --solution_index 0 --flags 0  # calls=1\n");
	expect_script(
		"rocblas-bench -f gemm -m 900 -n 700 -k 300 --transposeB T\n",
		"./rocblas-bench -f gemm -r f32_r --transposeA N --transposeB T -m 900 -n 700 "
		"-k 300 --alpha 1 --lda 900 --ldb 700 --beta 0 --ldc 900  # calls=1\n");
	expect_script("rocsolver-bench -f getrf_strided_batched -m 30 --batch_count 7 --perf 1\n",
		      "./rocsolver-bench -f getrf_strided_batched -r s -m 30 -n 30 --lda 30 "
		      "--strideA 900 --strideP 30 --batch_count 7 --perf 1  # calls=1\n");
}

Test(log_pasted, a_last_number_that_may_be_cut_is_read_and_flagged)
{
	const char *script = "./" GEMM "  # calls=1 may_be_cut=1\n";
	expect_script(GEMM, script);
	expect_script(TRACED "0x10,72,0x20,56,0,0x30,80", script);
	expect_script(script, script);
	assert_contains(bench_of(GEMM).err, "may be cut short");
	expect_script(GEMM " --atomics_allowed", "./" GEMM " --atomics_allowed  # calls=1\n");
	cr_assert_str_empty(bench_of(GEMM " --atomics_no").out);
}

Test(log_pasted, addresses_may_be_shortened)
{
	const char *script = "./" GEMM " --atomics_allowed  # calls=1\n";
	expect_script(TRACED "0x7f3...,72,0x,56,0,0x7f\342\200\246a0,80,atomics_allowed\n", script);
	expect_script("`" TRACED "<A>,72,...,56,0,0x****,80,atomics_allowed`\n", script);
	expect_script(TRACED "0x10,72,0x20,56,0,0x7f3\nand so on\n",
		      "./" START " -k 40 --alpha 1 --lda 72 --ldb 56 --beta 0"
		      "  # calls=1 unknown=ldc may_be_cut=1\n");
}

Test(log_pasted, rows_for_the_clients_yaml_have_no_count)
{
	expect_script(
		"- { rocblas_function: \"rocblas_dgemm\", transA: \"N\", transB: \"T\", M:   72, "
		"N: 56, K: 40, alpha: 1, beta: 0, lda: 72, ldb: 56, ldc: 80, ldd: 80, iters: 9 }\n",
		"./" GEMM "  # calls=1\n");
}

Test(log_pasted, a_rows_keys_may_be_quoted_and_its_function_bare)
{
	for (const char *const *row = LIST(
		     "- {'rocblas_function': 'rocblas_dgemm', 'transA': 'N', 'transB': 'T', 'M': "
		     "72, "
		     "'N': 56, 'K': 40, 'alpha': 1, 'beta': 0, 'lda': 72, 'ldb': 56, 'ldc': 80, "
		     "'device': 0}\n",
		     "- {\"rocblas_function\": \"rocblas_dgemm\", \"transA\": \"N\", "
		     "\"transB\": \"T\", \"M\": 72, \"N\": 56, \"K\": 40, \"alpha\": 1, "
		     "\"beta\": 0, \"lda\": 72, \"ldb\": 56, \"ldc\": 80}\n");
	     *row; row++)
		expect_script(*row, "./" GEMM "  # calls=1\n");
	assert_contains(bench_of("- {'rocblas_function': 'gemm_ex', 'M': 72, 'N': 56}\n").out,
			"./rocblas-bench -f gemm_ex -m 72 -n 56 ");
}

#define CONV \
	"MIOpenDriver conv -n 9 -c 3 -H 8 -W 8 -k 4 -y 3 -x 3 -p 0 -q 0 -u 1 -v 1 -l 1 -j 1 " \
	"-m conv -g 1 -F 1 -t 1"
#define LOGGED_CONV "MIOpen(HIP): Command [LogCmdConvolution] ./bin/" CONV "\n"

Test(log_pasted, a_driver_command_at_a_prompt_counts_unless_its_calls_follow)
{
	expect_script("me@box:~$ " CONV "\n", "./bin/" CONV "  # calls=1\n");
	expect_script("root@box:/# " CONV "\n" CONV "\n", "./bin/" CONV "  # calls=1\n");
	expect_script("$ " CONV "\n" LOGGED_CONV LOGGED_CONV, "./bin/" CONV "  # calls=2\n");
}

Test(log_pasted, a_drivers_first_word_may_follow_a_backslash)
{
	const char *arguments = strchr(CONV, ' ');
	expect_script(formatted("MIOpenDriver \\\n%s\n", arguments), "./bin/" CONV "  # calls=1\n");
}

/* Each pattern picks the lines of a fixture that make sense in any order. */
Test(log_pasted, a_log_gives_the_same_lines_after_uniq_has_counted_it)
{
	static const char *const logs[][2] = {
		{"rocblas-bench", "."},		  {"rocblas-trace", "allowed$"},
		{"rocblas-profile", "."},	  {"hipblaslt", "^hipblaslt-bench"},
		{"hipblaslt", "Trace"},		  {"cublaslt", "Trace"},
		{"rocsolver", "rocsolver-bench"}, {"rocfft-trace", "rocfft-bench"},
		{"miopen-commands", "Command"},	  {"miopen-named", "Command"},
		{"mkl", "MKL_VERBOSE"},		  {"onednn", ",exec,"},
		{"diag-bench", "^diag-bench"},
	};

	for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
		const char *path = sample_log(logs[i][0]);
		const char *tripled = formatted("grep '%s' | sed 'p;p' | sort", logs[i][1]);
		struct outcome plain = bench_after(tripled, path);
		struct outcome counted = bench_after(formatted("%s | uniq -c", tripled), path);
		assert_contains(plain.out, "# calls=");
		cr_expect_str_eq(counted.out, plain.out, "%s gives\n%s\nand not\n%s", logs[i][0],
				 counted.out, plain.out);
		assert_contains(counted.err, "taken as counts from `uniq -c`");
	}
}

Test(log_pasted, only_some_numbers_before_a_line_are_counts)
{
	expect_script("16320 ./" GEMM "\n", "./" GEMM "  # calls=16320\n");
	expect_script("     12 " LOGGED_CONV, "./bin/" CONV "  # calls=12\n");
	/* Thread ids, then the output of cat -n and history, and a Unix time. */
	expect_script("4711 " LOGGED_CONV "    4711 " LOGGED_CONV, "./bin/" CONV "  # calls=2\n");
	expect_script("    12\t" GEMM "\n", "./" GEMM "  # calls=1\n");
	expect_script("  512  " GEMM "\n", "./" GEMM "  # calls=1\n");
	expect_script("1790000000 " GEMM "\n", "./" GEMM "  # calls=1\n");
	struct outcome overflow = bench_of("      4 " GEMM "  # calls=4611686018427387904\n");
	assert_contains(overflow.err, "1 recognised but not understood");
}

Test(log_pasted, the_forms_may_be_mixed_in_one_file)
{
	assert_contains(analyze("profile", sample_log("pasted")).out, "1247 logged calls");
}

Test(log_pasted, a_time_may_be_marked_in_bold)
{
	assert_contains(bench_of("MKL_VERBOSE DDOT(9,0x10,1,0x20,1) **190.00us** CNR:OFF\n").out,
			"total=190us");
}

#define FAILED(what, batch) \
	"rocBLAS error: " what " for { a_type: \"f16_r\", b_type: \"f16_r\", c_type: \"f32_r\", " \
	"d_type: \"f32_r\", compute_type: \"f32_r\", transA: 'T', transB: 'N', M: 72, N: 56, " \
	"K: 40, alpha: 0.5, row_stride_a: 1, col_stride_a: 48, row_stride_b: 1, " \
	"col_stride_b: 40, row_stride_c: 1, col_stride_c: 80, row_stride_d: 1, col_stride_d: 80, " \
	"beta: 1, " batch ", stride_a: 4000, stride_b: 3000, stride_c: 5000, stride_d: 5000, " \
	"atomics_mode: atomics_allowed }\n"
#define NOT_FOUND(batch) FAILED("No Tensile solution found", batch)
#define MIXED(function, a, b, c, batch) \
	"./rocblas-bench -f " function " --transposeA T --transposeB N -m 72 -n 56 -k 40 " \
	"--alpha 0.5 --a_type f16_r --lda 48" a " --b_type f16_r --ldb 40" b " --beta 1 " \
	"--c_type f32_r --ldc 80" c("c") " --d_type f32_r --ldd 80" c("d") batch \
		" --compute_type f32_r --algo 0 --solution_index 0 --flags 0 --atomics_allowed"
#define NO_STRIDE(matrix) ""
#define STRIDE(matrix) " --stride_" matrix " 5000"
#define SINGLE MIXED("gemm_ex", "", "", NO_STRIDE, "")

Test(log_pasted, a_product_that_tensile_failed_on_gets_its_line)
{
	const char *single = NOT_FOUND("batch_count: 1, strided_batch: true");
	expect_script(single, SINGLE "  # calls=1\n");
	expect_script(formatted(SINGLE "\n%s", single), SINGLE "  # calls=1\n");
	expect_script(NOT_FOUND("batch_count: 1, strided_batch: true, tile: 2"),
		      SINGLE "  # calls=1 unknown=tile\n");
	expect_script(
		NOT_FOUND("batch_count: 6, strided_batch: false"),
		MIXED("gemm_batched_ex", "", "", NO_STRIDE, " --batch_count 6") "  # calls=1\n");
	expect_script(FAILED("Tensile solution found, but exception thrown",
			     "batch_count: 6, strided_batch: true"),
		      MIXED("gemm_strided_batched_ex", " --stride_a 4000", " --stride_b 3000",
			    STRIDE, " --batch_count 6") "  # calls=1\n");
	cr_assert_str_empty(bench_of(formatted("%.200s\n", single)).out);
}
